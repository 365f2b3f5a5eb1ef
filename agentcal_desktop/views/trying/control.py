"""Run or Stop, with the app's address and its output: for one task, or for a project's ready tasks."""

from collections.abc import Awaitable, Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.events import LiveEvent, PreviewUpdated
from agentcal_desktop.domain.previews import Preview, PreviewState
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.trying.forms import RunCommandForm
from agentcal_desktop.views.trying.output import OutputWindow
from agentcal_desktop.views.trying.wording import short_address, state_look
from agentcal_desktop.views.web_address import open_address
from agentcal_desktop.views.widgets.buttons import IconButton, OneClickButton
from agentcal_desktop.views.widgets.labels import IconLabel, plain_tooltip
from agentcal_desktop.views.widgets.layouts import row
from agentcal_desktop.views.widgets.value import Value


class RunControl(QWidget):
    changed = Signal()

    def __init__(
        self,
        context: Context,
        words: str,
        start: Callable[[str], Awaitable[Preview]],
        *,
        says_problem: bool = True,
    ) -> None:
        """Without `says_problem`, the owner says it, where there is more room."""
        super().__init__()
        self._says_problem = says_problem
        self._context, self._start = context, start
        self._load = context.loader(self)
        self.key: str | None = None
        self._project_id: str | None = None
        self.preview: Preview | None = None
        self._awaited: set[str] = set()  # what was started here, and has no address yet
        theme = context.theme
        self.run_button = OneClickButton(words, icon="play", theme=theme)
        self.stop_button = OneClickButton(self.tr("Stop"), icon="square", theme=theme)
        self._mark, self.status = IconLabel(theme, "play", size=14), Value(theme)
        self.status.clicked.connect(self._follow_status)
        self.output_button = IconButton(theme, "scroll-text", self.tr("Output"))
        self.output_button.clicked.connect(self.open_output)
        for button in (self.run_button, self.stop_button):
            button.clicked.connect(self.toggle)
        self.setLayout(
            row(self.run_button, self.stop_button, 10, self._mark, self.status, self.output_button, spacing=0)
        )
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        context.feed.committed.connect(self._hear)
        self._render()

    @property
    def is_live(self) -> bool:
        return bool(self.preview and self.preview.state.is_live)

    def show_subject(self, key: str | None, project_id: str | None) -> None:
        if key != self.key:
            self.key, self.preview = key, None
            self._render()
        self._project_id = project_id
        self._load(self._read)

    def toggle(self) -> None:
        if not (key := self.key) or not (project := self._context.cached.project(self._project_id)):
            return
        if self.is_live:
            self._context.launch_once(("stop app", key), partial(self._context.backend.previews.stop, key))
        elif project.run_command:
            self._run(key)
        else:
            RunCommandForm(self._context, self, project, partial(self._run, key)).open()

    def open_output(self) -> None:
        if key := self.key:
            windows = (
                one for one in self.window().findChildren(OutputWindow) if one.key == key and one.isVisible()
            )
            window = next(windows, None) or OutputWindow(self._context, self, key, partial(self._run, key))
            window.show()
            window.raise_()
            window.activateWindow()

    def _run(self, key: str) -> None:
        async def work() -> None:
            await self._start(key)
            self._awaited.add(key)
            await self._announce(key)

        self._context.launch_once(("run app", key), work)

    async def _announce(self, key: str) -> None:
        """Opens the app once it answers, or its output if it ends before that."""
        preview = await self._context.backend.previews.get(key)
        if key not in self._awaited or (preview and preview.state.is_live and not preview.address):
            return
        self._awaited.discard(key)
        if preview and preview.address:
            open_address(preview.address)
        elif preview and preview.state is not PreviewState.STOPPED and isValid(self):
            if key == self.key and self.isVisible():
                self.open_output()
            elif preview.problem:
                self._context.error_raised.emit(preview.problem)

    def _hear(self, events: list[LiveEvent]) -> None:
        payloads = (event.payload for event in events)
        keys = {one.task_id or one.project_id for one in payloads if isinstance(one, PreviewUpdated)}
        if self.key in keys:
            self._load(self._read)
        for key in keys & self._awaited:
            self._context.launch(self._announce(key))

    async def _read(self) -> None:
        key = self.key
        preview = await self._context.backend.previews.get(key) if key else None
        if key == self.key and preview != self.preview:
            self.preview = preview
            self._render()

    def _render(self) -> None:
        preview, buttons = self.preview, (self.run_button, self.stop_button)
        new, old = reversed(buttons) if self.is_live else buttons
        new.show()
        if old.hasFocus():
            new.setFocus()
        old.hide()
        is_worth_saying = bool(
            preview and (self._says_problem if preview.problem else preview.state is not PreviewState.STOPPED)
        )
        for part in (self._mark, self.status):
            part.setVisible(is_worth_saying)
        self.output_button.setVisible(preview is not None)
        if preview:
            words, tone, icon = state_look(preview)
            if preview.address:
                words, icon = short_address(preview.address), "globe"
            elif preview.problem:
                words, tone, icon = translated(preview.problem), "failed", "circle-alert"
            self._mark.set_icon(icon, tone)
            self.status.set(words, color=tone)
            self._mark.setToolTip(plain_tooltip(preview.address or words))
            if preview.blocked:
                self.output_button.set_icon("shield-alert", self.tr("Output, and what the sandbox blocked"))
            else:
                self.output_button.set_icon("scroll-text", self.tr("Output"))
            if preview.blocked and preview.state is PreviewState.FAILED:
                self._mark.set_icon("shield-alert", "needs_you")
                self.status.set(self.tr("Blocked by the sandbox"), color="needs_you")
        self.changed.emit()

    def _follow_status(self) -> None:
        if self.preview and self.preview.address:
            open_address(self.preview.address)
        else:
            self.open_output()
