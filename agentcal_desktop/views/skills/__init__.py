"""The library of skills, and a task's choice among them."""
