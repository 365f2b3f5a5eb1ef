"""Wires the window to the engine."""

from agentcal_desktop.app.launch import run_window
from agentcal_desktop.app.picture import screenshot

__all__ = ["run_window", "screenshot"]
