"""Screenshots and reports that agents leave."""
