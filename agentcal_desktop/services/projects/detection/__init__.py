"""Suggests a repository's set-up, check and run commands from its committed files. It runs none of them."""
