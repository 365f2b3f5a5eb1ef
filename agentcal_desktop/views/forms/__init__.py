"""Dialogs that create and edit tasks, projects and agents."""
