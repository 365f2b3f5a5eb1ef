"""Statistics, from the daily roll-ups."""

from datetime import datetime

from sqlmodel import col, func, select

from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import RunDayRow, RunRow


class Stats:
    def __init__(self, store: Store) -> None:
        self._store = store

    def cost_today(self) -> float | None:
        """Of the runs that ended today and those that still run. None if no cost is known."""
        today = datetime.now(self._store.zone).date()
        with self._store.read() as session:
            ended = session.exec(select(func.sum(RunDayRow.cost_usd)).where(RunDayRow.day == today)).one()
            live = session.exec(select(func.sum(RunRow.cost_usd)).where(col(RunRow.ended_at).is_(None))).one()
        return None if ended is None and live is None else (ended or 0) + (live or 0)
