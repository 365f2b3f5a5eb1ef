"""The registered agents, their health and their logins."""
