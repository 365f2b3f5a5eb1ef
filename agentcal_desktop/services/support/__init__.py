"""Plumbing that any part of the engine may use."""
