"""The registered repositories."""
