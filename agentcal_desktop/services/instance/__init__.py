"""The engine that holds a home, as other processes meet it."""
