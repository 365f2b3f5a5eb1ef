"""Each project's merge queue: it rehearses finished work, and lands what the person asks for."""
