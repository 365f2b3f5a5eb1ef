"""git, and the worktrees that tasks work in."""
