"""Fields that the forms for sources and for notes share."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.inputs import Combo


def project_choice(context: Context, chosen: str | None = None) -> Combo:
    projects = context.cached.projects
    default = next((project.id for project in projects if project.is_default), None)
    return Combo(
        QCoreApplication.translate("Sources", "Project"),
        [(project.id, project.name) for project in projects],
        chosen or context.project_filter or default,
    )
