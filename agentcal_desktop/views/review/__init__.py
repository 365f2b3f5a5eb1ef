"""The Review page: finished work, read and decided one key at a time."""
