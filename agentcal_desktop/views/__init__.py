"""Widgets, one folder a page. No SQL, no subprocesses, no rules."""
