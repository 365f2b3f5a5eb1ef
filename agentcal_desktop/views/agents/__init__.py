"""The agents, a card each."""
