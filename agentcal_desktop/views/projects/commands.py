"""A project's three commands, and the suggestions for them."""

import shlex

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from agentcal_desktop.domain.detection import Suggestion
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.sandbox import TriedCommand
from agentcal_desktop.views.forms.form import Values
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.inputs import LineInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label, Pill, plain_tooltip
from agentcal_desktop.views.widgets.layouts import column, row
from agentcal_desktop.views.words import duration_text


def command_text(command: str | list[str] | None) -> str:
    return shlex.join(command) if isinstance(command, list) else command or ""


class CommandRow(QObject):
    def __init__(self, theme: Theme, caption: str, name: str, about: str) -> None:
        super().__init__()
        self.caption, self.about = caption, about
        self._is_users = False  # typed or saved, so no suggestion replaces it
        self.input, self.state = LineInput(name, about), Pill(theme)
        self.input.textEdited.connect(self._claim)
        self.input.textChanged.connect(self._show_text)
        self._watch, self._clock = QElapsedTimer(), QTimer(self, interval=1000)
        self._clock.timeout.connect(self._tell_time)
        self._show_text()

    @property
    def command(self) -> str | None:
        return self.input.text().strip() or None

    def load(self, command: str | list[str] | None) -> None:
        self._put(command_text(command))
        self._claim()

    def suggest(self, command: str | None, *, into_blank: bool) -> bool:
        """Gives whether a command was put in. `into_blank`: also where the user left the field empty."""
        if (self._is_users and not (into_blank and not self.command)) or command == self.command:
            return False
        self._is_users = False
        self._put(command or "")
        return bool(command)

    def show_state(self, text: str = "", tone: str = "completed", icon: str | None = None) -> None:
        self._clock.stop()
        self.state.set(text, tone, icon)
        self.state.setVisible(bool(text))

    def show_running(self) -> None:
        self.show_state(self.tr("Running"), "pr_open", "loader")
        self._watch.start()
        self._clock.start()

    def show_result(self, tried: TriedCommand) -> None:
        good = self.tr("Started") if tried.purpose == "run" else self.tr("Passed")
        word, tone, icon = (
            (good, "running", "check") if tried.succeeded else (self.tr("Failed"), "failed", "x")
        )
        self.show_state(f"{word} · {duration_text(tried.seconds / 60)}", tone, icon)

    def _tell_time(self) -> None:
        time = duration_text(self._watch.elapsed() / 60_000)
        self.state.set(f"{self.tr('Running')} · {time}", "pr_open", "loader")

    def _put(self, text: str) -> None:
        self.input.setText(text)
        self.input.setCursorPosition(0)

    def _claim(self) -> None:
        self._is_users = True

    def _show_text(self) -> None:
        self.input.setToolTip(plain_tooltip("\n\n".join(filter(None, (self.about, self.command)))))
        self.show_state()  # a result belongs to the command that was tried


class Commands(QWidget):
    detection_requested = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.rows = {
            "setup": CommandRow(
                theme,
                self.tr("Set-up"),
                self.tr("Setup command"),
                self.tr("Installs dependencies in each new worktree, and before each check"),
            ),
            "check": CommandRow(
                theme,
                self.tr("Check"),
                self.tr("Check command"),
                self.tr("Tests the agent's work, and the result of each merge"),
            ),
            "run": CommandRow(
                theme,
                self.tr("Run"),
                self.tr("Run command"),
                self.tr("Starts the app on the port in $AGENTCAL_PORT"),
            ),
        }
        self.found = ElidedLabel(role="small")
        self._detect = Button(self.tr("Detect"), "ghost", icon="radar", theme=theme)
        self._detect.setToolTip(self.tr("Fills in the empty commands from the repository's files"))
        self._detect.clicked.connect(self.detection_requested)
        head = row(self.found)
        head.setStretch(0, 1)
        head.addWidget(self._detect, alignment=Qt.AlignmentFlag.AlignRight)
        grid = QGridLayout()
        grid.setHorizontalSpacing(10)
        grid.setColumnStretch(1, 1)
        for index, line in enumerate(self.rows.values()):
            line.setParent(self)
            for place, part in enumerate((Label(line.caption, "section"), line.input, line.state)):
                grid.addWidget(part, index, place)
        self.setLayout(column(head, grid, spacing=6))
        self.suggest(None)

    def load(self, project: Project) -> None:
        for purpose, line in self.rows.items():
            line.load(getattr(project, f"{purpose}_command"))

    def values(self) -> Values:
        return {f"{purpose}_command": line.command for purpose, line in self.rows.items()}

    def suggest(self, found: Suggestion | None, *, into_blanks: bool = False) -> bool:
        """Gives whether any command was put in. With None, earlier suggestions are taken out."""
        filled = [
            line.suggest(getattr(found, f"{purpose}_command", None), into_blank=into_blanks)
            for purpose, line in self.rows.items()
        ]
        if found is None:
            text = self.tr("Each runs at the top of a worktree. All are optional.")
        elif found.tools:
            text = self.tr("Found on {branch}: {tools}").format(
                branch=found.base_branch, tools=", ".join(found.tools)
            )
        else:
            text = self.tr(
                "No known build tool was found on {branch}. Type the commands, or leave them empty."
            )
            text = text.format(branch=found.base_branch)
        self.found.setText(text)
        return any(filled)
