"""Takes each running task through its phases."""
