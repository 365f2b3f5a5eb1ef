"""AgentCal: a desktop calendar and control panel for AI coding agents."""

__version__ = "0.1.0"
