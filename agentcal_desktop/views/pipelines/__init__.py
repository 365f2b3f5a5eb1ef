"""Pipelines in the window: their stages, plans, files and templates."""
