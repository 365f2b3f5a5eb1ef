"""Each project's policy for confined code, and the questions that widen it."""
