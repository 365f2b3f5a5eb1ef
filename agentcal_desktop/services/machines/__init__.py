"""Where runs and their folders are."""
