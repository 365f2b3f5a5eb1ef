"""GitHub and Gitea: their addresses, tokens and APIs."""
