"""Qt models over the engine, updated from its events."""
