"""Statistics, from the daily roll-ups. Every method may be called from a worker thread."""

from datetime import date, datetime, timedelta

from sqlmodel import Session, col, select

from agentcal_desktop.domain.costs import Cost
from agentcal_desktop.domain.days import instant, local_day
from agentcal_desktop.domain.errors import Invalid, NotFound
from agentcal_desktop.domain.statistics import (
    LONGEST_PERIOD_DAYS,
    Statistics,
    Totals,
    Utilization,
    figures,
    rounded_cost,
    series,
)
from agentcal_desktop.services.core import Feature
from agentcal_desktop.store import costs, stats_queries
from agentcal_desktop.store.tables import AgentRow, ProjectRow, utc_now


class Stats(Feature):
    def summary(self, days: int = 30, project_id: str | None = None, first_weekday: int = 0) -> Statistics:
        """Gives the statistics of the last `days` local days, today included. Monday is weekday 0."""
        if not 1 <= days <= LONGEST_PERIOD_DAYS:
            raise Invalid(
                "days: must be from 1 to {longest_period_days}.", longest_period_days=LONGEST_PERIOD_DAYS
            )
        now = utc_now()
        today = local_day(now, self.store.zone)
        period = [today - timedelta(days=back) for back in reversed(range(days))]
        with self.store.read() as session:
            if project_id is not None and session.get(ProjectRow, project_id) is None:
                raise NotFound("There is no project with the id {project_id}.", project_id=project_id)
            by_status, ever = stats_queries.all_time(session.connection(), project_id)
            tallies = stats_queries.by_day(session.connection(), period[0], today, project_id)
            utilization = self._utilization(session, period[0], now, project_id)
        return Statistics(
            totals=Totals(
                total_tasks=sum(by_status.values()),
                completed_tasks=ever.completed,
                failed_tasks=ever.failed,
                avg_duration_min=ever.avg_duration_min or 0,
                success_rate=ever.success_rate or 0,
            ),
            by_status=by_status,
            agent_utilization=utilization,
            period=figures(period, tallies),
            daily=series(period, tallies, date.toordinal),
            weekly=series(period, tallies, lambda day: (day.toordinal() - 1 - first_weekday) // 7),
            monthly=series(period, tallies, lambda day: day.month),
        )

    def cost_today(self) -> Cost:
        """Gives the cost of the runs that ended today or still run."""
        with self.store.read() as session:
            return costs.day_usage(session, datetime.now(self.store.zone).date())[1]

    def _utilization(
        self, session: Session, first: date, now: datetime, project_id: str | None
    ) -> list[Utilization]:
        """Gives the utilisation of every agent, including removed agents that worked in the period."""
        zone = self.store.zone
        worked = stats_queries.by_agent(session.connection(), first, local_day(now, zone), project_id)
        shares = []
        for agent in session.exec(select(AgentRow).order_by(col(AgentRow.created_at))):
            if agent.removed and agent.id not in worked:
                continue
            added = max(first, local_day(agent.created_at, zone))
            work = worked.get(agent.id, stats_queries.Work(added))
            # Imported history can be older than its agent.
            offered = (
                (now - instant(min(added, work.first_day), 0, zone)) / timedelta(minutes=1) * agent.slots
            )
            shares.append(
                Utilization(
                    agent_id=agent.id,
                    name=agent.name,
                    runs=work.runs,
                    busy_minutes=round(work.minutes, 2),
                    utilization=round(100 * work.minutes / max(offered, work.minutes, 1), 1),
                    tokens=work.tokens,
                    cost_usd=rounded_cost(work.cost_usd),
                    unpriced_runs=work.unpriced_runs,
                )
            )
        return shares
