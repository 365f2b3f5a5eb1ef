"""Trying finished work: running its app, editing it by hand, and tearing its folder down."""
