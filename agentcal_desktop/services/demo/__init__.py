"""The sample home."""
