"""The parts of the project form, and the offer to try a project in the sandbox."""
