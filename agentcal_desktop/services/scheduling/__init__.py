"""Decides when tasks start."""
