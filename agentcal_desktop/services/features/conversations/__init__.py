"""A task as a conversation."""
