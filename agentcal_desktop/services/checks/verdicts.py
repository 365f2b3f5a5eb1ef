"""Reads and applies stored verdicts, and words a failed check for the task's agent."""

from collections.abc import Iterable, Mapping

from sqlmodel import col, select

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.landing import NOT_KEPT, LeftOutReason
from agentcal_desktop.services.tasks.prompts import fenced, template
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.landing_tables import CheckVerdictRow
from agentcal_desktop.store.tables import TaskRow

_RECENT = 20


def written_by_checks(store: Store, project_id: str) -> set[str]:
    """Gives the files that the project's recent checks made, and that git does not ignore."""
    lately = select(CheckVerdictRow.written).where(CheckVerdictRow.project_id == project_id)
    with store.read() as session:
        lists = session.exec(lately.order_by(col(CheckVerdictRow.created_at).desc()).limit(_RECENT))
        return {path for written in lists for path in written}


def mark_passed(task: TaskRow, written: Iterable[str], is_confined: bool) -> None:
    task.checks_passed, task.check_confined = True, is_confined
    task.left_out = dict.fromkeys(written, LeftOutReason.CHECK.value) | (task.left_out or {}) or None


def failure_message(output: str, left_out: Mapping[str, str] | None) -> str:
    missing = [f"{path} ({why})" for path, why in (left_out or {}).items() if why not in NOT_KEPT]
    told = template("check_lacked").format(files=named(missing)) if missing else ""
    return f"{template('check_failed').format(output=fenced(output))}\n\n{told}".strip()
