"""Asks before something is removed for good."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QWidget

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.dialogs import confirm


def confirm_removal(parent: QWidget, name: str, consequence: str, remove: Callable[[], object]) -> None:
    title = QCoreApplication.translate("Removal", "Remove {name}?").format(name=name)
    confirm(parent, title, consequence, QCoreApplication.translate("Removal", "Remove"), remove)


def remove_agent(context: Context, parent: QWidget, agent_id: str) -> None:
    confirm_removal(
        parent,
        context.feed.agent_name(agent_id),
        QCoreApplication.translate("Removal", "Its settings are forgotten. The program and past tasks stay."),
        lambda: context.launch(context.backend.agents.delete(agent_id)),
    )


def remove_project(context: Context, parent: QWidget, project_id: str) -> None:
    confirm_removal(
        parent,
        context.feed.project_name(project_id),
        QCoreApplication.translate(
            "Removal", "Its settings are forgotten. The repository, its branches and past tasks stay."
        ),
        lambda: context.launch(context.backend.projects.delete(project_id)),
    )
