"""Refusals. Each message says what is wrong and how to fix it, and is fit to show a person."""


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
