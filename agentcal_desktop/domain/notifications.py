"""Notification channels, and making text fit to send."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from agentcal_desktop.domain.retries import backoff

MOST_PARTS = 10
_LONGEST_PAUSE = timedelta(minutes=15)
# Discord's, Slack's, Feishu's and WeCom's ways to ping people.
_MENTION = re.compile(r"@(?=everyone|here|channel|all\b)|(?<=<)@|<(?=!|at\b)", re.IGNORECASE)


class Topic(StrEnum):
    """What a channel may be told of."""

    COMPLETED = "task:completed"
    FAILED = "task:failed"
    PR_OPENED = "pr:opened"
    NEEDS_YOU = "inbox:created"
    USAGE_LIMIT = "agent:limited"


@dataclass(frozen=True, slots=True, kw_only=True)
class Channel:
    """Its URL is a secret, and is never handed out."""

    id: str
    name: str
    service: str
    events: list[Topic]
    enabled: bool
    pending: int  # notices in the outbox
    last_sent_at: datetime | None
    last_error: str | None
    retry_at: datetime | None
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class Trial:
    ok: bool
    error: str | None


def without_mentions(text: str) -> str:
    """Breaks each mention with a zero-width space, so that the text reads the same but pings nobody."""
    return _MENTION.sub("\\g<0>\u200b", text)


def pause_after(failures: int) -> timedelta:
    return backoff(failures, timedelta(seconds=1), _LONGEST_PAUSE)


def utf8_size(text: str) -> int:
    return len(text.encode())


def utf16_size(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def cut(text: str, limit: int, size: Callable[[str], int] = len) -> str:
    return text if size(text) <= limit else text[: _fitting(text, limit - size("…"), size)] + "…"


def split(text: str, limit: int, size: Callable[[str], int]) -> list[str]:
    """Splits a text at line or word ends where possible. What does not fit in `MOST_PARTS` is cut off."""
    parts: list[str] = []
    while size(text) > limit and len(parts) < MOST_PARTS - 1:
        end = _fitting(text, limit, size)
        end = (text.rfind("\n", end // 2, end) + 1) or (text.rfind(" ", end // 2, end) + 1) or end
        parts.append(text[:end])
        text = text[end:]
    return [*parts, cut(text, limit, size)]


def _fitting(text: str, limit: int, size: Callable[[str], int]) -> int:
    for index, character in enumerate(text):
        if (limit := limit - size(character)) < 0:
            return index
    return len(text)
