"""Export and import of tasks."""
