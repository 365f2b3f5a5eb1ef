"""Where work is found: issues, error reports and notes."""
