"""Where a running task stands, in a few words."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Phase, SlotUse, Status


def progress_text(task: Task) -> str:
    """Empty while its own agent is simply at work."""
    if task.status is not Status.RUNNING:
        return ""
    if task.slot is SlotUse.WANTED:
        return QCoreApplication.translate("Progress", "Waiting for a free slot")
    if task.phase is Phase.STAGES and task.hold:
        return QCoreApplication.translate("Progress", "Pipeline paused")
    phases: dict[Phase | None, str] = {
        Phase.STAGES: QCoreApplication.translate("Progress", "Running its stages"),
        Phase.SETUP: QCoreApplication.translate("Progress", "Setting up"),
        Phase.CHECK: QCoreApplication.translate("Progress", "Running the checks"),
        Phase.REVIEW: QCoreApplication.translate("Progress", "In review"),
        Phase.GATE: QCoreApplication.translate("Progress", "Awaiting approval"),
        Phase.DELIVER: QCoreApplication.translate("Progress", "Delivering"),
    }
    return phases.get(task.phase, "")
