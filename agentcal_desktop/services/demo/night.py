"""The night before the demo's first start: results on real branches, a conflict and a contest."""

from datetime import datetime, timedelta
from pathlib import Path

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.phases import Trigger
from agentcal_desktop.domain.records import Agent, Project
from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.demo.scripts import Script, all_scripts
from agentcal_desktop.services.demo import runs
from agentcal_desktop.services.demo.history import add_ended, announce
from agentcal_desktop.services.demo.project import OWNER, commit_all
from agentcal_desktop.services.demo.results import NightResult, add_advice
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.features.contests.attempts import attempts_of, stop_the_clock
from agentcal_desktop.services.features.contests.judging import Placing, RankingAnswer, keep_ranking, round_of
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.task_details import ContestDetails, JudgeDetails
from agentcal_desktop.store.transaction import Transaction

NIGHT = timedelta(hours=13)  # its work is done one task at a time, since a day in the week view is narrow
_FAILS_AFTER = timedelta(minutes=500)


async def write_night(
    engine: Engine, project: Project, agents: list[Agent], reviewer: Agent, dusk: datetime
) -> None:
    scripts = sorted((one for one in all_scripts() if one.start is not None), key=lambda one: one.start or 0)
    rows = _add_tasks(engine, project, {agent.name: agent for agent in agents}, reviewer, scripts, dusk)
    results = [
        NightResult(engine, one, row, _start(one, dusk)) for one, row in zip(scripts, rows, strict=True)
    ]
    for result in results:
        await result.play()
    for result in results:
        if turn := result.script.meanwhile:
            for step in turn.edits:
                step.make(Path(project.path))
            await commit_all(engine, Path(project.path), turn.commit, OWNER, result.end)
    with engine.store.write() as transaction:
        for result in results:
            result.record(transaction, reviewer)
        _await_pick(engine, transaction, [one for one in results if one.script.rank], reviewer)
        work, error = ("Read the new sensors", ""), "The sensors' format has no sample to test against."
        failed = add_ended(transaction, project, agents[1], work, dusk + _FAILS_AFTER, 50, error)
        failed.unseen = True
        announce(transaction, failed)
    # What the rehearsal will find, for a window whose engine has not started.
    with engine.store.write() as transaction:
        for result in (one for one in results if not one.script.rank):
            task, turn = transaction.task(result.task_id), result.script.meanwhile
            task.landing = Landing.CONFLICT if turn else Landing.READY
            if turn:
                task.landing_reason = Text(
                    "The work conflicts with {other} in {files}.",
                    other=project.base_branch,
                    files=named([step.edit for step in turn.edits]),
                )


def _start(script: Script, dusk: datetime) -> datetime:
    return dusk + timedelta(minutes=script.start or 0)


def _add_tasks(
    engine: Engine,
    project: Project,
    agents: dict[str, Agent],
    judge: Agent,
    scripts: list[Script],
    dusk: datetime,
) -> list[TaskRow]:
    """Gives a queued task for each script. The contest is the night's last work, so its attempts come last."""
    rows: dict[str, TaskRow] = {}
    with engine.store.write() as transaction:
        for script in (one for one in scripts if one.title not in rows):
            row = rows[script.title] = TaskRow(
                title=script.title,
                description=script.description,
                project_id=project.id,
                created_at=dusk - timedelta(minutes=len(scripts) - len(rows)),
                trusted=True,
            )
            if script.rank:
                row.competitors, row.judge = [agents[one.agent].id for one in scripts if one.rank], judge.id
            else:
                row.agent_id, row.agent_type = agents[script.agent].id, agents[script.agent].type
            transaction.add_task(row)
            transaction.set_dependencies(row, [rows[script.after].id] if script.after else [])
    *plain, contest = rows.values()
    with engine.store.read() as session:
        return [*plain, *attempts_of(session, contest.id)]


def _await_pick(engine: Engine, transaction: Transaction, results: list[NightResult], agent: Agent) -> None:
    attempts = [transaction.task(one.task_id) for one in results]
    contest, current = transaction.task(attempts[0].parent_id or ""), round_of(attempts)
    for number, attempt in enumerate(attempts, 1):
        attempt.created_at = contest.created_at + timedelta(microseconds=number)
    placings = [Placing(attempt=number, reason=one.script.reason) for number, one in enumerate(results, 1)]
    ranking = sorted(placings, key=lambda placing: results[placing.attempt - 1].script.rank)
    judge = add_advice(
        engine,
        transaction,
        contest,
        agent,
        max(one.end for one in results),
        kind=TaskKind.JUDGE,
        title=f"Rank the attempts: {contest.title}",
        result=(answer := RankingAnswer(ranking=ranking)).model_dump_json(),
        details=JudgeDetails(round=current).as_column(),
    )
    keep_ranking(transaction, judge, answer)
    details = ContestDetails.of(contest)
    details.judged_round = details.announced_round = current
    transaction.move(contest, Status.RUNNING)
    transaction.advance(contest, Trigger.STAGES_STARTED)
    transaction.advance(contest, Trigger.ATTEMPTS_ENDED)
    stop_the_clock(transaction, contest, attempts)
    runs.sum_usage(transaction, contest, *attempts, judge)
