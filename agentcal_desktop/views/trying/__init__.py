"""Trying finished work: running its app, opening its folder, and its evidence."""
