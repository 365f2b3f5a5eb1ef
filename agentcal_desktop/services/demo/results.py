"""Plays one script's night in a real worktree, and records it as if an agent had done it."""

import shutil
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from agentcal_desktop.domain.landing import LeftOutReason
from agentcal_desktop.domain.logs import Kind
from agentcal_desktop.domain.records import PERSON_AUTHOR, Agent, Finding
from agentcal_desktop.domain.states import MessageStatus, Purpose, Status, TaskKind
from agentcal_desktop.runner.demo.scripts import FILES, Script, Turn
from agentcal_desktop.services.checks.verdicts import failure_message
from agentcal_desktop.services.demo import runs
from agentcal_desktop.services.demo.project import commit_all
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.execution.checkpoints import add_checkpoint, checkpoint_ref
from agentcal_desktop.services.git.checkouts.snapshots import Snapshot
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.tasks.phase_policies import PhasePolicy
from agentcal_desktop.store.tables import CheckpointRow, MessageRow, TaskRow
from agentcal_desktop.store.task_details import QuestionDetails, ReviewDetails
from agentcal_desktop.store.transaction import Transaction

_CHECK_MINUTES, _ADVICE_MINUTES, _ADVICE_COST = 0.05, 3, 0.06


@dataclass(frozen=True)
class _Played:
    turn: Turn
    start: datetime
    snapshot: Snapshot
    check_output: str  # if it passes


class NightResult:
    def __init__(self, engine: Engine, script: Script, task: TaskRow, start: datetime) -> None:
        self._engine, self.script, self.task_id = engine, script, task.id
        self._task = task
        self.start = self.end = start
        self._played: list[_Played] = []

    async def play(self) -> None:
        """Makes the branch, with a commit and a checkpoint's ref for each turn."""
        engine, script = self._engine, self.script
        await engine.workspaces.prepare(self._task, PhasePolicy())
        with engine.store.read() as session:
            task = session.get_one(TaskRow, self.task_id)
        folder, left_out = Path(task.worktree_path or ""), dict[str, str]()
        commits = {0: task.base_commit}
        for number, turn in zip(count(1, 2), (one for one in script.turns if one.minutes)):
            for step in turn.edits:
                step.make(folder)
            left_out |= {step.edit: LeftOutReason.IGNORED for step in turn.edits if step.is_ignored}
            start, self.end = self.end, self.end + timedelta(minutes=turn.minutes + 2 * _CHECK_MINUTES)
            head = await commit_all(engine, folder, turn.commit or script.title, script.agent, self.end)
            commits[number] = head
            self._played.append(
                _Played(turn, start, Snapshot.of_commit(head, left_out), runs.passing_check(folder))
            )
        refs = "".join(f"update {checkpoint_ref(task.id, n)} {commit}\n" for n, commit in commits.items())
        await Git(folder, engine.environment)("update-ref", "--stdin", stdin=refs.encode())
        for name in script.evidence:
            engine.home.evidence(task.id).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(FILES / name, engine.home.evidence(task.id) / name)

    def record(self, transaction: Transaction, reviewer: Agent) -> TaskRow:
        """Each turn is two runs: the agent's, and the check."""
        task, logs = transaction.task(self.task_id), self._engine.logs
        _add_checkpoint(transaction, task, 0, Snapshot.of_commit(task.base_commit or "", None), self.start)
        failure = ""
        for number, played in zip(count(1, 2), self._played):
            turn = played.turn
            lines = list(runs.turn_lines(turn, played.check_output))
            if turn.asked or failure:
                lines.insert(0, _deliver(transaction, task, number, played, failure))
            purpose = Purpose.FOLLOW_UP if number > 1 else Purpose.AGENT
            outcome = {"cost_usd": turn.cost, "result": turn.summary}
            run = runs.add_run(transaction, task, number, purpose, played.start, turn.minutes, **outcome)
            runs.write_folder(logs, task, run, lines)
            ended = played.start + timedelta(minutes=turn.minutes)
            _add_checkpoint(transaction, task, number, played.snapshot, ended)
            failure = turn.check_fails and f"Exited with code 1.\n{turn.check_fails}"
            run = runs.add_run(
                transaction, task, number + 1, Purpose.CHECK, ended, _CHECK_MINUTES, error=failure or None
            )
            runs.write_folder(logs, task, run, runs.printed(turn.check_fails or played.check_output))
            task.retry_count += bool(failure)
            task.head_commit, task.left_out = played.snapshot.head, played.snapshot.left_out or None
            task.result, task.checks_passed = turn.summary, not failure
            judged = QuestionDetails.of(task)
            judged.judged_run, judged.judged_commit = number, task.head_commit
        _complete(transaction, task, self.start, self.end)
        task.unseen = not task.kind.is_member
        if self.script.review:
            self._add_review(transaction, task, reviewer)
        return task

    def _add_review(self, transaction: Transaction, task: TaskRow, reviewer: Agent) -> None:
        summary, findings = self.script.review["summary"], []
        if found := self.script.review.get("finding"):
            text = Path(task.worktree_path or "", found["file"]).read_text("utf-8")
            line = text[: text.index(found["at"])].count("\n") + 1
            findings = [Finding(file=found["file"], line=line, severity="minor", message=found["message"])]
        details = ReviewDetails(
            commit=task.head_commit or "",
            base=task.base_commit,
            verdict="approved",
            summary=summary,
            findings=findings,
        )
        add_advice(
            self._engine,
            transaction,
            task,
            reviewer,
            self.end,
            kind=TaskKind.REVIEW,
            title=f"Review: {task.title}",
            result=f"Approved. {summary}",
            details=details.as_column(),
        )
        task.reviews = {reviewer.name.lower(): "approved"}
        task.completed_at = self.end + timedelta(minutes=_ADVICE_MINUTES)


def add_advice(
    engine: Engine, transaction: Transaction, about: TaskRow, agent: Agent, start: datetime, **fields: Any
) -> TaskRow:
    """Adds the finished task of a reviewer or a judge."""
    task = TaskRow(
        parent_id=about.id,
        project_id=about.project_id,
        agent_id=agent.id,
        agent_type=agent.type,
        created_at=start,
        **fields,
    )
    transaction.add_task(task)
    transaction.session.flush()
    outcome = {"cost_usd": _ADVICE_COST, "result": task.result}
    run = runs.add_run(transaction, task, 1, Purpose.REVIEW, start, _ADVICE_MINUTES, **outcome)
    runs.write_folder(engine.logs, task, run, [runs.said(task.result or "")])
    _complete(transaction, task, start, start + timedelta(minutes=_ADVICE_MINUTES))
    return task


def _complete(transaction: Transaction, task: TaskRow, start: datetime, end: datetime) -> None:
    transaction.move(task, Status.RUNNING)
    transaction.move(task, Status.COMPLETED)
    task.started_at, task.completed_at = start, end
    task.actual_duration_min = round((end - start) / timedelta(minutes=1))
    runs.sum_usage(transaction, task)


def _deliver(
    transaction: Transaction, task: TaskRow, number: int, played: _Played, failure: str
) -> runs.Line:
    """Adds the message that led to a turn, and gives its receipt."""
    message = MessageRow(
        task_id=task.id,
        author="check" if failure else PERSON_AUTHOR,
        text=failure_message(failure, None) if failure else played.turn.asked,
        delivery=MessageStatus.DELIVERED,
        run_number=number,
        created_at=played.start,
    )
    transaction.session.add(message)
    return {"kind": Kind.RECEIPT, "id": message.id, "text": message.text}


def _add_checkpoint(
    transaction: Transaction, task: TaskRow, number: int, state: Snapshot, at: datetime
) -> None:
    add_checkpoint(transaction, task, number, state)
    transaction.session.get_one(CheckpointRow, (task.id, number)).created_at = at
