"""The hosts that a project's sandbox lets its commands reach."""

from collections.abc import Iterable
from dataclasses import asdict

from agentcal_desktop.domain.events import ProjectUpdated
from agentcal_desktop.domain.sandbox import Need, NeedKind, Sandbox
from agentcal_desktop.store.snapshots import project_record
from agentcal_desktop.store.tables import ProjectRow
from agentcal_desktop.store.transaction import Transaction


def learn(transaction: Transaction, project_id: str, hosts: Iterable[str]) -> None:
    """Adds the hosts that the user's own commands have contacted to the project's allowed hosts."""
    project = transaction.session.get_one(ProjectRow, project_id)
    sandbox = Sandbox(**project.sandbox)
    if (wider := sandbox.allowing(Need(NeedKind.HOST, host) for host in hosts)) != sandbox:
        project.sandbox, project.updated_at = asdict(wider), transaction.now
        transaction.emit(ProjectUpdated(project_record(project)))
