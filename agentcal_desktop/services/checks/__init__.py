"""A project's check, in a clean checkout."""
