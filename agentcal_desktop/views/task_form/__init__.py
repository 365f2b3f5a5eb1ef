"""The task form, and the fields that only that form has."""
