"""Agents: named ways to run a CLI."""

from typing import Any

from sqlmodel import Session, col, select

from agentcal_desktop.domain.errors import Conflict, Invalid, NotFound
from agentcal_desktop.domain.estimates import Estimates
from agentcal_desktop.domain.records import PERSON, Agent, Caller
from agentcal_desktop.domain.states import AgentStatus, Permissions, SlotUse, Status
from agentcal_desktop.services.agent_health import Health, missing_program, program_of
from agentcal_desktop.services.background import Background
from agentcal_desktop.services.inputs import AgentInput
from agentcal_desktop.services.secrets import MASK, Secrets
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.snapshots import project_record
from agentcal_desktop.store.tables import AgentRow, ProjectRow, TaskRow
from agentcal_desktop.store.transaction import Transaction

_GRANTS_POWER = {"command", "env", "permissions"}


class Agents:
    def __init__(
        self, store: Store, secrets: Secrets, environment: dict[str, str], background: Background
    ) -> None:
        self._store = store
        self._secrets = secrets
        self._environment = environment
        self.health = Health(store, self.launch_details, announce, background)
        store.after_task_events.append(_announce_changed_loads)

    def all(self) -> list[Agent]:
        with self._store.read() as session:
            return _records(session, self._store.estimates, present_agents(session))

    def get(self, agent_id: str, *, or_removed: bool = True) -> Agent:
        with self._store.read() as session:
            return _records(session, self._store.estimates, [agent_row(session, agent_id, or_removed)])[0]

    def launch_details(self, agent_id: str) -> tuple[list[str], dict[str, str]]:
        """The agent's program, and its whole environment."""
        with self._store.read() as session:
            row = agent_row(session, agent_id, or_removed=True)
        environment = self.environment_of(row)
        return program_of(row, environment), environment

    def create(self, given: AgentInput, caller: Caller = PERSON) -> Agent:
        given.require("name", "type")
        with self._store.write(caller) as transaction:
            return self._save(transaction, AgentRow(name=given.name, type=given.type), given.given())

    def update(self, agent_id: str, given: AgentInput, caller: Caller = PERSON) -> Agent:
        with self._store.write(caller) as transaction:
            row = agent_row(transaction.session, agent_id)
            values = given.asked_of(_records(transaction.session, transaction.estimates, [row])[0])
            if values.get("type", row.type) != row.type:
                _refuse_if_running(transaction, row)
                if row.command or row.env_names or row.permissions == Permissions.FULL:
                    caller.require_trust("Changing the type of this agent")
            return self._save(transaction, row, values)

    def delete(self, agent_id: str, caller: Caller = PERSON) -> None:
        with self._store.write(caller) as transaction:
            row = agent_row(transaction.session, agent_id)
            _refuse_if_running(transaction, row)
            row.removed = True
            for project in transaction.session.exec(select(ProjectRow)).all():
                if agent_id in project.reviewers:
                    caller.require_trust("Removing an agent that reviews a project's work")
                    project.reviewers = [other for other in project.reviewers if other != agent_id]
                    if not project.removed:
                        transaction.emit("project:updated", project=project_record(project))
            transaction.emit(
                "agent:deleted", agent=_records(transaction.session, transaction.estimates, [row])[0]
            )
        self._secrets.put(f"agent:{agent_id}", {})

    async def check(self, agent_id: str) -> Agent:
        self.get(agent_id, or_removed=False)
        await self.health.check(agent_id)
        return self.get(agent_id)

    def _save(self, transaction: Transaction, row: AgentRow, values: dict[str, Any]) -> Agent:
        if _GRANTS_POWER & values.keys():
            transaction.caller.require_trust("Setting an agent's command, env or permissions")
        row.sqlmodel_update({name: value for name, value in values.items() if name != "env"})
        if row.type in ("command", "acp") and not row.command:
            raise Invalid(f"command: an agent of type {row.type} needs its program, as an argument list.")
        if "env" in values:
            self._secrets.put(f"agent:{row.id}", values["env"])
            row.env_names = list(values["env"])
        if values.keys() & {"type", *_GRANTS_POWER}:
            row.problem, row.recheck_at = missing_program(row, self.environment_of(row)), None
            self.health.check_soon(row.id)
        transaction.session.add(row)
        return announce(transaction, row)

    def environment_of(self, row: AgentRow) -> dict[str, str]:
        return self._environment | (self._secrets.get(f"agent:{row.id}") if row.env_names else {})


def agent_row(session: Session, agent_id: str, or_removed: bool = False) -> AgentRow:
    row = session.get(AgentRow, agent_id)
    if row is None or (row.removed and not or_removed):
        raise NotFound(f"There is no agent with the id {agent_id}.")
    return row


def present_agents(session: Session) -> list[AgentRow]:
    present = select(AgentRow).where(col(AgentRow.removed).is_(False))
    return list(session.exec(present.order_by(col(AgentRow.created_at))))


def announce(transaction: Transaction, row: AgentRow) -> Agent:
    row.updated_at = transaction.now
    agent = _records(transaction.session, transaction.estimates, [row])[0]
    transaction.emit("agent:status", agent=agent)
    return agent


def _announce_changed_loads(transaction: Transaction) -> None:
    changed = {
        touched.row.agent_id
        for touched in transaction.touched.values()
        if (touched.row.slot == SlotUse.HELD) != bool(touched.before and touched.before.slot is SlotUse.HELD)
    }
    for agent_id in filter(None, changed):
        announce(transaction, agent_row(transaction.session, agent_id, or_removed=True))


def _refuse_if_running(transaction: Transaction, row: AgentRow) -> None:
    if _records(transaction.session, transaction.estimates, [row])[0].running_task_ids:
        raise Conflict(f"{row.name} is working on a task. Wait for it, or kill it, first.")


def _records(session: Session, estimates: Estimates, rows: list[AgentRow]) -> list[Agent]:
    running = session.exec(
        select(TaskRow.agent_id, TaskRow.id)
        .where(TaskRow.status == Status.RUNNING, TaskRow.slot == SlotUse.HELD)
        .order_by(col(TaskRow.started_at))
    ).all()
    records = []
    for row in rows:
        task_ids = [task_id for agent_id, task_id in running if agent_id == row.id]
        resting = AgentStatus.OFFLINE if row.problem else AgentStatus.IDLE
        records.append(
            Agent(
                **row.model_dump(exclude={"env_names", "recheck_at", "removed", "permissions"}),
                permissions=Permissions(row.permissions),
                env=dict.fromkeys(row.env_names, MASK),
                status=AgentStatus.BUSY if task_ids else resting,
                current_task_id=task_ids[-1] if task_ids else None,
                running_task_ids=task_ids,
                stats=estimates.record_of(row.id),
            )
        )
    return records
