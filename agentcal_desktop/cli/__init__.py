"""Entry points of the `agentcal` command."""
