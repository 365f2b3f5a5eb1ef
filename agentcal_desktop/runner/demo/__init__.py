"""The programs that the demo runs: its agent, and a Python for its project."""
