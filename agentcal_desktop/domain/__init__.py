"""States and rules. Pure: no I/O."""
