"""The form that adds a git repository, or changes how one is used."""

import asyncio
import math
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QStackedWidget, QTabBar, QWidget

from agentcal_desktop.domain.errors import Invalid, Refusal
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.sandbox import Sandbox
from agentcal_desktop.services.backend.projects import ProjectInput, RepositoryInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned, field, side_by_side
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.projects.commands import Commands, command_text
from agentcal_desktop.views.projects.delivery import DeliveryPage
from agentcal_desktop.views.projects.sandbox import SandboxPage
from agentcal_desktop.views.projects.tryout import TryoutPanel
from agentcal_desktop.views.swarm.offer import SwarmOffer
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.inputs import Combo, LineInput, NumberInput, TextInput
from agentcal_desktop.views.widgets.labels import Hairline
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row

_WIDTH = 680
_PAGE_HEIGHT = 320  # the whole form then fits a screen that is 640 high
_TYPING_PAUSE = 0.2


def _minutes(seconds: int) -> int:
    return math.ceil(seconds / 60)


class ProjectForm(Form):
    def __init__(self, context: Context, parent: QWidget, project: Project | None = None) -> None:
        super().__init__(context, parent, _WIDTH)
        self._project, self._project_id = project, project.id if project else None
        self._detection: asyncio.Task[bool] | None = None
        self.path = LineInput(self.tr("Repository folder"), self.tr("The folder of a git repository"))
        browse = Button(self.tr("Browse…"), icon="folder-open", theme=context.theme)
        browse.clicked.connect(self._browse)
        about = self.tr(
            "Each task works in its own worktree, on its own branch. Your checkout is not touched."
        )
        self.body.addWidget(field(self.path.accessibleName(), row(self.path, browse), about))
        self.swarm = SwarmOffer(context)
        self.body.addWidget(self.swarm)

        self.commands, self.sandbox = Commands(context.theme), SandboxPage(context, project)
        self.commands.detection_requested.connect(self.detect)
        self.tryout = TryoutPanel(context, self.commands, self.sandbox, self._draft_to_try)
        self.delivery = DeliveryPage(project, self.commands.rows["check"].input)
        first_page = column(self.commands, self.tryout, spacing=10)
        first_page.setStretch(1, 1)
        self._options = self._tabbed(
            {
                self.tr("Commands"): boxed(first_page),
                self.tr("Sandbox"): self.sandbox,
                self.tr("General"): self._general_page(),
                self.tr("Checks and reviews"): self._checks_page(),
                self.tr("Delivery"): self.delivery,
            }
        )
        self._more = Button(self.tr("More options"), "ghost", icon="sliders-horizontal", theme=context.theme)
        self._more.clicked.connect(self._show_options)
        self._more.clicked.connect(self.tabs.setFocus)
        self.body.addWidget(self._options, 1)
        self.buttons.insertWidget(0, self._more)
        (self._more if project else self._options).hide()
        self.is_default.setVisible(any(other.id != self._project_id for other in context.cached.projects))
        if project:
            self._load(project)
            self.ready(self.tr("Edit project"), self.tr("Save"), self.tabs)
        else:
            self.ready(self.tr("Add a project"), self.tr("Add project"), self.path)
            self.path.textChanged.connect(self.swarm.look_in)
            self.path.textChanged.connect(self.fit)
        for place in (self.path, self.base_branch):
            place.textChanged.connect(self._follow_repository)
        self.finished.connect(self._leave)
        tab_as_laid_out(self)

    def _tabbed(self, pages: dict[str, QWidget]) -> QWidget:
        self.tabs, stack = QTabBar(), QStackedWidget()
        self.tabs.setAccessibleName(self.tr("Options"))
        self.tabs.setExpanding(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in pages.items():
            self.tabs.addTab(title)
            stack.addWidget(page)
        stack.setFixedHeight(_PAGE_HEIGHT)
        self.tryout.blocked.grown.connect(lambda more: stack.setFixedHeight(_PAGE_HEIGHT + more))
        self.tryout.blocked.grown.connect(self.fit)
        # Otherwise Qt passes the focus to the new page's first control, which may be the sandbox's switch.
        self.tabs.currentChanged.connect(lambda: self.tabs.setFocus())
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.tabs.currentChanged.connect(lambda: tab_as_laid_out(self))
        return boxed(column(self.tabs, Hairline(), 12, stack, STRETCH, spacing=0))

    def _general_page(self) -> QWidget:
        self.name = LineInput(self.tr("Name"), self.tr("The folder's name"))
        self.base_branch = LineInput(self.tr("Base branch"), self.tr("The repository's default"))
        self.copy_files = TextInput(self.tr("Files to copy"), self.tr("For example: .env"))
        self.copy_files.setFixedHeight(72)
        self.is_default = QCheckBox(self.tr("Use for new tasks unless another is chosen"))
        names = side_by_side(captioned(self.name), captioned(self.base_branch))
        copies = captioned(
            self.copy_files, self.tr("One a line. Copied into each worktree and never committed.")
        )
        self.teardown = LineInput(self.tr("Teardown command"), self.tr("For example: make drop-test-db"))
        teardown = captioned(
            self.teardown, self.tr("Runs in a worktree, in the sandbox, before it is removed.")
        )
        return boxed(column(names, copies, teardown, self.is_default, STRETCH, spacing=12))

    def _checks_page(self) -> QWidget:
        agents = [
            (None, self.tr("Nobody")),
            *((one.id, one.name) for one in self.context.cached.agents),
        ]
        self.reviewers = [Combo(self.tr("Reviewer {n}").format(n=n), agents) for n in (1, 2, 3)]
        self.max_rounds = NumberInput(self.tr("Rounds"), 1, 20, 3)
        self.check_minutes = NumberInput(self.tr("Time limit"), 1, 4320, 30, self.tr(" min"))
        for number in (self.max_rounds, self.check_minutes):
            number.setFixedWidth(110)
        limit = self.tr(
            "For the check, with its set-up. "
            "If the check fails on the agent's own work, the agent gets the output and tries again."
        )
        reviews = self.tr("Each reads the changes and cannot edit them. A rejection goes back to the author.")
        rounds = self.tr("Of reviews, and of fixes to a pull request, before you are asked to decide.")
        return boxed(
            column(
                captioned(self.check_minutes, limit),
                field(self.tr("Reviewers"), row(*self.reviewers), reviews),
                captioned(self.max_rounds, rounds),
                STRETCH,
                spacing=12,
            )
        )

    def _show_options(self) -> None:
        if self._options.isHidden():
            self._options.show()
            self._more.hide()
            middle = self.geometry().center()
            self.fit()
            self.move(
                self.x(), max(0, middle.y() - self.height() // 2)
            )  # keeps the taller form on the screen

    def _load(self, project: Project) -> None:
        self.path.setText(project.path)
        self.name.setText(project.name)
        self.base_branch.setText(project.base_branch)
        self.commands.load(project)
        self.teardown.setText(command_text(project.teardown_command))
        for combo, agent_id in zip(self.reviewers, project.reviewers, strict=False):
            combo.set_value(agent_id)
        self.max_rounds.setValue(project.max_rounds)
        self.check_minutes.setValue(_minutes(project.check_timeout_seconds))
        self.copy_files.set_text("\n".join(project.copy_files))
        self.is_default.setChecked(project.is_default)
        self.is_default.setEnabled(not project.is_default)  # to change the default, choose another project

    def detect(self) -> None:
        """Fills in the commands that are empty."""
        self._start_detection(is_asked=True)

    def _follow_repository(self) -> None:
        self.tryout.reset()
        if self._project is None:
            self._start_detection(is_asked=False)

    def _start_detection(self, *, is_asked: bool) -> None:
        if self._detection:
            self._detection.cancel()
        self._detection = self.context.launch(self._detect(is_asked=is_asked))

    async def _detect(self, *, is_asked: bool) -> bool:
        """Gives whether a command was put in."""
        await asyncio.sleep(0 if is_asked else _TYPING_PAUSE)
        projects = self.context.backend.projects
        try:
            place = {"path": self._path(), "base_branch": self.base_branch.text().strip()}
            place = {name: value for name, value in place.items() if value}
            found = await projects.detect(RepositoryInput.parse(place))
        except Refusal as refusal:  # a path that is half typed is no error yet
            self.commands.suggest(None)
            if is_asked:
                self.commands.found.setText(translated(str(refusal)))
            return False
        self._show_options()
        return self.commands.suggest(found, into_blanks=is_asked)

    def _leave(self) -> None:
        self.tryout.leave()
        if self._detection:
            self._detection.cancel()

    def values(self) -> Values:
        return {
            "path": self.path.text().strip(),
            "name": self.name.text().strip(),
            "base_branch": self.base_branch.text().strip(),
            "copy_files": [line.strip() for line in self.copy_files.text().splitlines() if line.strip()],
            "is_default": self.is_default.isChecked(),
            "check_timeout_seconds": self._check_seconds(),
            "reviewers": [combo.value() for combo in self.reviewers if combo.value()],
            "max_rounds": self.max_rounds.value(),
            "swarm_dir": self.swarm.chosen(),
            "teardown_command": self.teardown.text().strip() or None,
            **self.commands.values(),
            **self.sandbox.values(),
            **self.delivery.values(),
        }

    def _check_seconds(self) -> int:
        """A limit that the API set in seconds stays as it is until the minutes are changed."""
        minutes, saved = self.check_minutes.value(), self._project and self._project.check_timeout_seconds
        return saved if saved and _minutes(saved) == minutes else minutes * 60

    def _path(self) -> str:
        if not (path := self.path.text().strip()):
            raise Invalid(self.tr("Choose the repository's folder."))
        return path

    async def _given(self) -> ProjectInput:
        self._path()
        await self.sandbox.check_typed()
        changes = self.changes()
        for name in ("name", "base_branch"):
            if changes.get(name) == "":
                del changes[name]  # an empty field keeps the stored value
        if "sandbox" in changes:
            stored = Sandbox()
            if self._project:
                stored = (await self.context.backend.projects.get(self._project.id)).sandbox
            changes["sandbox"] = self.sandbox.applied_to(stored)
        return ProjectInput.parse(changes)

    async def _draft_to_try(self) -> Project:
        projects = self.context.backend.projects
        draft = await projects.draft(await self._given(), self._project_id)
        if self._project:
            await projects.end_tryout_offers([self._project.id])
        return draft

    def submit(self) -> None:
        if self._detection and not self._detection.done():
            self.context.launch(self._submit_after(self._detection))
        else:
            super().submit()

    async def _submit_after(self, detection: asyncio.Task[bool]) -> None:
        """Commands that arrive after Enter are shown first: none is saved unseen."""
        await asyncio.wait([detection])
        if detection.cancelled():
            return
        if not detection.exception() and detection.result():
            self.tabs.setCurrentIndex(0)
        else:
            super().submit()

    async def save(self) -> None:
        if not self.path.text().strip():
            self.path.setFocus()
        projects, given = self.context.backend.projects, await self._given()
        if self._project is None:
            await projects.create(given, swarm_was_offered=bool(self.swarm.found))
        elif given.given():
            await projects.update(self._project.id, given)

    def _browse(self) -> None:
        chooser = QFileDialog(self, self.tr("Choose a git repository"), self.path.text() or str(Path.home()))
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setFileMode(QFileDialog.FileMode.Directory)
        chooser.setOption(QFileDialog.Option.ShowDirsOnly)
        chooser.fileSelected.connect(self.path.setText)
        chooser.open()
