"""The repositories that agents work in."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.records import Project
from agentcal_desktop.services.backend.projects import ProjectInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.removal import remove_project
from agentcal_desktop.views.swarm.project_line import SwarmLine
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.labels import ElidedLabel, Hairline, Label, Pill
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row


class ProjectLine(QWidget):
    def __init__(self, context: Context, project: Project, has_sandbox: bool) -> None:
        super().__init__()
        self._context, self.project, theme = context, project, context.theme
        standing: QWidget
        if project.is_default:
            standing = Pill(theme, self.tr("Default"), "pr_open", "star")
        else:
            standing = choose = Button(self.tr("Make default"), "ghost")
            choose.clicked.connect(self._make_default)
        edit = IconButton(theme, "pencil", self.tr("Edit {name}").format(name=project.name))
        edit.clicked.connect(lambda: ProjectForm(context, self, project).open())
        remove = IconButton(theme, "trash-2", self.tr("Remove {name}").format(name=project.name))
        remove.clicked.connect(self._remove)
        place = ElidedLabel(f"{project.base_branch} · {project.path}", "small")
        title = row(ElidedLabel(project.name, "strong"), self._unconfined_mark(has_sandbox), STRETCH)
        about = column(title, place, spacing=2)
        line = row(about, 12, standing, 4, edit, remove, spacing=2, margins=(0, 12, 0, 2))
        line.setStretch(0, 1)
        self.setLayout(column(line, SwarmLine(context, project), Hairline(), spacing=0))

    def _unconfined_mark(self, has_sandbox: bool) -> Pill | int:
        if not self.project.sandbox.enabled:
            why = self.tr("Its sandbox is turned off, so its commands can do all that you can.")
        elif self.project.runs_without_sandbox and not has_sandbox:
            why = self.tr("No sandbox works on this computer, so its commands can do all that you can.")
        else:
            return 0
        mark = Pill(self._context.theme, self.tr("Unconfined"), "queued", "shield-off")
        mark.setToolTip(why)
        return mark

    def _make_default(self) -> None:
        change = ProjectInput.parse({"is_default": True})
        self._context.launch(self._context.backend.projects.update(self.project.id, change))

    def _remove(self) -> None:
        remove_project(self._context, self, self.project.id)


class Projects(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._list = column(spacing=0)
        about = self.tr(
            "A project is a git repository that agents work in. New tasks go to the default project unless "
            "you choose another."
        )
        add = Button(self.tr("Add a project"), icon="plus", theme=context.theme)
        add.clicked.connect(lambda: ProjectForm(context, self).open())
        self.setLayout(column(Label(about, "muted", wrap=True), row(add, STRETCH), self._list, spacing=12))
        self._load = context.loader(self)
        context.feed.projects_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self._load(self._fill)

    async def _fill(self) -> None:
        has_sandbox = not await self._context.backend.projects.sandbox_problem()
        clear(self._list)
        for project in self._context.cached.projects:
            self._list.addWidget(ProjectLine(self._context, project, has_sandbox))
        tab_as_laid_out(self)
