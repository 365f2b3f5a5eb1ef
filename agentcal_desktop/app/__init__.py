"""Wires the window to the engine."""
