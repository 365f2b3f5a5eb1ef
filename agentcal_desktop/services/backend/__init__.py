"""The window's one door to the engine.

A call takes and gives plain records, and is awaited unless it reads `Backend.cached`, so that the same calls can
cross a network. `tests/services/test_backend.py` holds every area to that.
"""
