"""The panel that shows one task and controls it."""
