"""The Agents page, with a card for each agent, and the agent form."""
