"""Reading and searching the logs of runs."""
