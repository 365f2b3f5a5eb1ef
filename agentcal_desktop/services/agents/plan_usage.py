"""Reads and updates the usage windows and limits in an agent's row. Rows keep times as epoch seconds."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from agentcal_desktop.domain.accounts import ModelLimit, UsageWindow
from agentcal_desktop.store.tables import AgentRow, utc_now


def usage_windows(row: AgentRow) -> list[UsageWindow]:
    """Gives the agent's usage windows, except those that have been reset since they were reported."""
    windows = [
        UsageWindow(one["name"], one["used_percent"], _moment(one["resets_at"]) if one["resets_at"] else None)
        for one in row.usage_windows
    ]
    now = utc_now()
    return [window for window in windows if not window.resets_at or window.resets_at > now]


def add_windows(row: AgentRow, windows: Iterable[dict[str, Any]]) -> bool:
    """Updates the reported windows and keeps the rest, as a CLI may report only some. False if none changed."""
    before = row.usage_windows
    row.usage_windows = list({one["name"]: one for one in (*before, *windows)}.values())
    return row.usage_windows != before


def model_limits(row: AgentRow) -> list[ModelLimit]:
    now = utc_now().timestamp()
    return [
        ModelLimit(one["model"], _moment(one["until"])) for one in row.limited_models if one["until"] > now
    ]


def hold(row: AgentRow, models: list[str | None], until: datetime) -> None:
    """Puts the models under a usage limit until a time. An empty list limits every model."""
    if not models:
        row.limited_until = until
        return
    ends = {limit.model: limit.until for limit in model_limits(row)} | dict.fromkeys(models, until)
    row.limited_models = [{"model": model, "until": end.timestamp()} for model, end in ends.items()]


def lift(row: AgentRow) -> bool:
    """Clears the agent's usage limits. Gives false if there were none."""
    was_held = bool(row.limited_until or row.limited_models)
    row.limited_until, row.limited_models, row.limit_could_pay = None, [], False
    return was_held


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
