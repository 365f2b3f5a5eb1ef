"""The detached process that carries out one run. Standard library and psutil only."""
