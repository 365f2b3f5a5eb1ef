"""Offers, once, to try the projects that were added before there was a sandbox."""

from PySide6.QtWidgets import QFrame

from agentcal_desktop.domain.records import Project
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import column

_LONGEST_NAME = 40


class TryoutOffer(QFrame):
    """One card for all such projects, which names each in turn."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._waiting: list[Project] = []
        self._load = context.loader(self)
        self.text = Label(role="small", wrap=True)
        self.take, self.dismiss = Button(self.tr("Test the commands…")), Button(self.tr("Dismiss"), "ghost")
        self.take.clicked.connect(self._take)
        self.dismiss.clicked.connect(self._dismiss)
        self.setLayout(column(self.text, 4, self.take, self.dismiss, spacing=2, margins=(10, 8, 10, 6)))
        self.hide()
        context.feed.projects_changed.connect(self.refresh)

    def refresh(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        self._waiting = await self._context.backend.projects.awaiting_tryout()
        self.setVisible(bool(self._waiting))
        if self._waiting:
            text = self.tr("Set-up and checks now run in a sandbox. See whether {name} works in it.")
            self.text.setText(text.format(name=self._waiting[0].name[:_LONGEST_NAME]))
            self.dismiss.setText(self.tr("Dismiss all") if len(self._waiting) > 1 else self.tr("Dismiss"))

    def _take(self) -> None:
        project = self._waiting[0]
        self._end_offers([project])
        form = ProjectForm(self._context, self, project)
        form.open()
        form.detect()
        form.tryout.try_button.setFocus()

    def _dismiss(self) -> None:
        self._end_offers(self._waiting)

    def _end_offers(self, projects: list[Project]) -> None:
        project_ids = [project.id for project in projects]
        self._context.launch(self._context.backend.projects.end_tryout_offers(project_ids))
