"""Swarms in the window."""
