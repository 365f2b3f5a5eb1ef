"""What agents are reminded of."""
