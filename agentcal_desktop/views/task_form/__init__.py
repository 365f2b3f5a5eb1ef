"""The form for a new task, and for editing one."""
