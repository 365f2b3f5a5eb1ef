"""Every task in one table."""
