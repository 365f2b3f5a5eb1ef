"""The Schedules page, its editor, and the ways to it."""
