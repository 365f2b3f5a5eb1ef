"""The project form with its tabs, and the offer to try a project in the sandbox."""
