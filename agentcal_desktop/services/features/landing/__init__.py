"""What a merge of a task would do. The diff, the merge queue and pull requests all build on this."""
