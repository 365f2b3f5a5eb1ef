"""Statistics, and the present load."""
