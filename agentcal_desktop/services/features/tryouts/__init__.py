"""Trying a project's commands in the sandbox."""
