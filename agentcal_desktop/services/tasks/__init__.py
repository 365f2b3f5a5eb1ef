"""What can be done to a task, and the rules for doing it."""
