"""The form that chooses a project's swarm and what its scripts are given."""

import shlex

from PySide6.QtWidgets import QGridLayout, QWidget

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.swarms import DEFAULTS, PLACEHOLDERS, PRESETS, SwarmState
from agentcal_desktop.services.backend.projects import ProjectInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned
from agentcal_desktop.views.widgets.inputs import Combo, LineInput
from agentcal_desktop.views.widgets.labels import Label


def _as_line(template: list[str]) -> str:
    """Quotes the parts that a shell would split. A placeholder's braces need no quotes."""
    bare = (part.replace("{", "_").replace("}", "_") for part in template)
    return " ".join(
        part if shlex.quote(plain) == plain else shlex.quote(part)
        for part, plain in zip(template, bare, strict=True)
    )


class SwarmForm(Form):
    def __init__(self, context: Context, parent: QWidget, project: Project, state: SwarmState) -> None:
        super().__init__(context, parent, width=600)
        self._project = project
        self.folder = LineInput(
            self.tr("Swarm folder"), self.tr("For example: .openclaw"), state.swarm_dir or state.found or ""
        )
        self.preset = Combo(
            self.tr("The scripts name a task by"),
            [
                ("automatic", self.tr("Its id if the start script prints one, else its tmux session")),
                ("task_id", self.tr("Its id (OpenClaw)")),
                ("tmux_session", self.tr("Its tmux session")),
                (None, self.tr("Custom commands")),
            ],
        )
        names = {
            "spawn": self.tr("Start"),
            "redirect": self.tr("Redirect"),
            "kill": self.tr("Stop"),
            "status": self.tr("Status"),
            "cleanup": self.tr("Clean-up"),
        }
        self.commands: dict[str, LineInput] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(6)
        for n, (action, name) in enumerate(names.items()):
            line = self.commands[action] = LineInput(
                name, _as_line(DEFAULTS[action]), _as_line(state.commands[action])
            )
            line.textEdited.connect(self._name_preset)
            grid.addWidget(Label(name, "muted"), n, 0)
            grid.addWidget(line, n, 1)
        self._name_preset()
        self.preset.activated.connect(self._use_preset)

        about = self.tr(
            "Holds the scripts and active-tasks.json. Leave it empty to have AgentCal run the agents itself."
        )
        hint = self.tr("No shell is used, and each of these stays one argument: {placeholders}")
        self.body.addWidget(captioned(self.folder, about))
        self.body.addWidget(captioned(self.preset))
        self.body.addLayout(grid)
        self.body.addWidget(
            Label(
                hint.format(placeholders=" ".join(f"{{{name}}}" for name in PLACEHOLDERS)), "small", wrap=True
            )
        )
        action = self.tr("Save") if project.swarm_dir else self.tr("Use this swarm")
        self.ready(self.tr("Swarm of {name}").format(name=project.name), action, self.folder)

    def _templates(self) -> dict[str, list[str]]:
        templates = {}
        for action, line in self.commands.items():
            try:
                templates[action] = shlex.split(line.text()) or DEFAULTS[action]
            except ValueError:
                text = self.tr("{name}: a quote is not closed, or a backslash ends the line.")
                raise Invalid(text.format(name=line.accessibleName())) from None
        return templates

    def _name_preset(self) -> None:
        try:
            templates = self._templates()
        except Invalid:
            templates = {}
        self.preset.set_value(next((name for name, preset in PRESETS.items() if preset == templates), None))

    def _use_preset(self) -> None:
        for action, template in PRESETS.get(self.preset.value(), {}).items():
            self.commands[action].setText(_as_line(template))

    def values(self) -> Values:
        edited = {
            action: template for action, template in self._templates().items() if template != DEFAULTS[action]
        }
        return {"swarm_dir": self.folder.text().strip() or None, "swarm_commands": edited}

    async def save(self) -> None:
        await self.context.backend.projects.update(self._project.id, ProjectInput.parse(self.values()))
