"""Competing attempts, side by side."""
