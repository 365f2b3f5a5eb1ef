"""Text from outside, made fit to keep."""


def storable(text: str) -> str:
    """Without the lone surrogates and NULs that the database cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "")
