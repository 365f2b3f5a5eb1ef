"""The form for a project's agent hours."""

from PySide6.QtCore import QTime
from PySide6.QtWidgets import QCheckBox, QTimeEdit, QWidget

from agentcal_desktop.domain.records import Project
from agentcal_desktop.services.backend.projects import ProjectInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned, side_by_side
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.words import clock_format

_NIGHT = "22:00-07:00"


def clock_times(hours: str) -> list[QTime]:
    return [QTime.fromString(clock, "H:mm") for clock in hours.split("-")]


class HoursForm(Form):
    def __init__(self, context: Context, parent: QWidget, project: Project) -> None:
        super().__init__(context, parent, 420)
        self._project = project
        self.wanted = QCheckBox(self.tr("This project has agent hours"))
        self.wanted.setChecked(True)
        self.opens, self.closes = map(QTimeEdit, clock_times(project.agent_hours or _NIGHT))
        for edit, name in ((self.opens, self.tr("From")), (self.closes, self.tr("Until"))):
            edit.setAccessibleName(name)
            edit.setDisplayFormat(clock_format())
            edit.setButtonSymbols(QTimeEdit.ButtonSymbols.NoButtons)
            self.wanted.toggled.connect(edit.setEnabled)
        about = self.tr(
            "Found work that you schedule is placed in these hours, where the forecast has room. "
            "Other tasks run at any time."
        )
        self.body.addWidget(Label(about, "muted", wrap=True))
        self.body.addLayout(side_by_side(captioned(self.opens), captioned(self.closes)))
        self.body.addWidget(self.wanted)
        self.wanted.setVisible(bool(project.agent_hours))
        self.ready(self.tr("Agent hours"), self.tr("Save"), self.opens)

    def values(self) -> Values:
        hours = "-".join(edit.time().toString("HH:mm") for edit in (self.opens, self.closes))
        return {"agent_hours": hours if self.wanted.isChecked() else None}

    async def save(self) -> None:
        await self.context.backend.projects.update(self._project.id, ProjectInput.parse(self.values()))
