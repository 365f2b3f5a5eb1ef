"""Made-up runs: their rows, and their folders as a runner would have left them."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from sqlmodel import col

from agentcal_desktop.domain.logs import Kind, Progress, Step, Tool, plan_text
from agentcal_desktop.domain.states import Outcome, Purpose
from agentcal_desktop.runner.demo.scripts import Turn
from agentcal_desktop.runner.protocol import Spec
from agentcal_desktop.services.logs.service import Logs
from agentcal_desktop.store import costs
from agentcal_desktop.store.tables import RunRow, TaskRow
from agentcal_desktop.store.task_details import subject_of
from agentcal_desktop.store.transaction import Transaction

Line = dict[str, Any]

_TOKENS_A_MINUTE = 4000


def add_run(
    transaction: Transaction,
    task: TaskRow,
    number: int,
    purpose: Purpose,
    start: datetime,
    minutes: float,
    **fields: Any,
) -> RunRow:
    end = start + timedelta(minutes=minutes)
    run = RunRow(task_id=task.id, number=number, purpose=purpose, started_at=start, ended_at=end, **fields)
    run.outcome = Outcome.FAILED if run.error else Outcome.SUCCEEDED
    if purpose is not Purpose.CHECK:
        tokens = int(minutes * _TOKENS_A_MINUTE)
        run.agent_id, run.input_tokens, run.output_tokens = task.agent_id, tokens * 9 // 10, tokens // 10
    transaction.session.add(run)
    transaction.count_run(run)
    return run


def sum_usage(transaction: Transaction, task: TaskRow, *members: TaskRow) -> None:
    ids = [one.id for one in (task, *members)]
    task.tokens, cost = costs.usage(transaction.session, col(RunRow.task_id).in_(ids))
    task.cost_usd, task.cost_is_partial = cost


def write_folder(logs: Logs, task: TaskRow, run: RunRow, lines: list[Line]) -> None:
    """Spreads the lines evenly over the run's time."""
    folder, start = logs.folder(task.id, run.number), run.started_at
    folder.write_spec(
        Spec(
            run_id=run.id,
            task_id=task.id,
            driver="command",
            argv=[],
            cwd=task.worktree_path or "",
            prompt=f"{subject_of(task)}\n\n{task.description}" if run.agent_id else "",
            messages=[{"id": one["id"], "text": one["text"]} for one in lines if one["kind"] is Kind.RECEIPT],
        )
    )
    pause = ((run.ended_at or start) - start) / len(lines)
    folder.append_events(line | {"at": (start + pause * n).timestamp()} for n, line in enumerate(lines))
    task.log_path = str(folder.events_path)


def printed(text: str) -> list[Line]:
    return [{"kind": Kind.OUTPUT, "text": line} for line in text.splitlines()]


def said(text: str) -> Line:
    return {"kind": Kind.MESSAGE, "text": text}


def passing_check(folder: Path) -> str:
    count = sum(path.read_text("utf-8").count("def test_") for path in folder.glob("tests/*.py"))
    return f"{'.' * count}\n{'-' * 70}\nRan {count} tests in 0.004s\n\nOK"


def turn_lines(turn: Turn, check_output: str) -> Iterator[Line]:
    yield from _plan(turn, done=0)
    for number, step in enumerate(turn.steps):
        call = {"kind": Kind.TOOL, "call": f"call-{number}"}
        if step.say:
            yield said(step.say)
        elif step.run:
            yield call | {"tool": Tool.RUN, "text": step.run}
            yield from printed(check_output if step.output is None else step.output)
            if step.fails:
                yield call | {"kind": Kind.OUTPUT, "text": "Exited with code 1.", "level": "warn"}
        else:
            path = step.read or step.edit
            yield call | {"tool": Tool.READ if step.read else Tool.EDIT, "text": path, "paths": [path]}
    yield from _plan(turn, done=len(turn.plan))
    yield said(turn.summary)


def _plan(turn: Turn, done: int) -> Iterator[Line]:
    marks = [Progress.COMPLETED] * done + [Progress.IN_PROGRESS] + [Progress.PENDING] * len(turn.plan)
    if turn.plan:
        yield {"kind": Kind.PLAN, "text": plan_text(map(Step, turn.plan, marks))}
