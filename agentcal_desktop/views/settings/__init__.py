"""Settings: one module a section, listed in `sections.py`."""
