from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.services.features.schedules.inputs import ScheduleInput


async def add_schedule(engine, **fields):
    usual = {"name": "Audit", "project_id": None} | (
        {} if "interval_seconds" in fields else {"cron_expr": "0 9 * * *"}
    )
    return await engine.schedules.create(ScheduleInput.parse(usual | fields))


async def edit_schedule(engine, schedule, **fields):
    return await engine.schedules.update(schedule.id, ScheduleInput.parse(fields))


def tasks_of(engine, schedule):
    return engine.tasks.matching(TaskQuery(schedule_id=schedule.id))
