"""Refusals. Each message says what is wrong and how to fix it, and is fit to show a person."""

from collections.abc import Collection, Sequence


class Refusal(Exception):
    """The request was not carried out, and nothing changed."""


class Invalid(Refusal):
    pass


class NotFound(Refusal):
    pass


class Conflict(Refusal):
    """The request is well formed but does not fit the present state."""


class NeedsToken(Refusal):
    """The request grants power, and the caller has not shown the API token."""


class NoEngine(Refusal):
    """A client found no engine running on the home."""


def no_such(what: str, unknown: Sequence[str], known: Collection[str] | None = None) -> str:
    """The words that refuse unknown names, and list the right ones where those are few enough to give."""
    names = ", ".join(name[:200] for name in unknown[:20]) + (", …" if len(unknown) > 20 else "")
    advice = "" if known is None else f" This call takes {', '.join(known) or 'none'}."
    return f"{names}: there is no such {what}.{advice}"
