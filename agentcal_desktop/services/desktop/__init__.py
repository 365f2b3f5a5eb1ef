"""The user's desktop: start at login, notifications and terminals."""
