"""The git work in the folders where agents and checks run."""
