"""Test the commands: runs the commands in the form, and shows how they went and what was blocked."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import aclosing

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFrame, QWidget

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.sandbox import Need, NeedKind, Tryout, TryoutStep
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.projects.blocked import BlockedCard
from agentcal_desktop.views.projects.commands import CommandRow, Commands
from agentcal_desktop.views.projects.sandbox import SandboxPage
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.inputs import TextInput
from agentcal_desktop.views.widgets.labels import Label, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row

_BLOCKED = "blocked"  # the choice that shows the blocked needs; the other choices are commands' purposes
_SOUNDS_REFUSED = re.compile(r"refused|denied|not permitted|read-only|no such file", re.IGNORECASE)


def _guide(commands: Commands) -> QFrame:
    """What each command is for, where its output will be."""
    captions = column(*(Label(line.caption, "section") for line in commands.rows.values()))
    lines = row(
        captions, column(*(Label(line.about, "small") for line in commands.rows.values())), spacing=12
    )
    guide = QFrame()
    guide.setObjectName("tryoutGuide")
    guide.setLayout(column(STRETCH, row(STRETCH, lines, STRETCH), STRETCH, margins=(16, 8, 16, 8)))
    return guide


class TryoutPanel(QWidget):
    def __init__(
        self,
        context: Context,
        commands: Commands,
        sandbox: SandboxPage,
        draft: Callable[[], Awaitable[Project]],
    ) -> None:
        """`draft` gives the project as the form has it, or refuses."""
        super().__init__()
        self._context, self._commands, self._sandbox, self._draft = context, commands, sandbox, draft
        self._job: asyncio.Task[None] | None = None
        self._running: CommandRow | None = None
        self._outputs: dict[str, str] = {}
        self.try_button = Button(self.tr("Test the commands"), icon="play", theme=context.theme)
        self.try_button.clicked.connect(self.start)
        self._stop = Button(self.tr("Stop"), icon="square", theme=context.theme)
        self._stop.clicked.connect(self.stop)
        self.summary = Label(role="small", wrap=True)
        shown = {purpose: line.caption for purpose, line in commands.rows.items()}
        self._shown = Segmented({_BLOCKED: self.tr("Blocked")} | shown, self.tr("Show"))
        self._shown.changed.connect(self._show)
        self.blocked = BlockedCard(context)
        self.blocked.allowed.connect(self._allow)
        self.output = TextInput(self.tr("Output"), self.tr("It printed nothing."))
        self.output.setObjectName("tryoutOutput")
        self.output.setReadOnly(True)
        self.output.setFont(context.theme.mono(11))
        self.output.setMinimumHeight(60)
        self.problem = Label(role="warning", wrap=True, selectable=True)
        self._unconfined = Button(self.tr("Run without a sandbox"), icon="shield-off", theme=context.theme)
        self._unconfined.clicked.connect(self._go_unconfined)
        head = row(self.try_button, self._stop, self.summary, self._shown, spacing=10)
        head.setStretch(2, 1)
        layout = column(head, self.problem, self._unconfined)
        self._guide = _guide(commands)
        for part in (self._guide, self.blocked, self.output):
            layout.addWidget(part, 1)
        layout.addStretch()
        self.setLayout(layout)
        for line in commands.rows.values():
            line.input.textEdited.connect(self._note_edit)
        self._stop.hide()
        self.reset()

    def start(self) -> None:
        if self._job is None:
            self._say(self.tr("Preparing a clean checkout…"))
            self._swap(self.try_button, self._stop)
            self._job = self._context.launch(self._try())
            self._job.add_done_callback(self._finish)

    def stop(self) -> None:
        if self._job and not self._job.cancelling():
            self._job.cancel()
            self.summary.setText(self.tr("Stopping…"))

    def reset(self) -> None:
        """For when the form turns to another repository."""
        self._say(self.tr("Runs them now in a clean checkout of the base branch, as a task would."))
        self._sandbox.forget_found()
        self.stop()

    def leave(self) -> None:
        """For when the form closes: the job then touches no widget."""
        if self._job:
            self._job.remove_done_callback(self._finish)
            self.stop()

    async def _try(self) -> None:
        try:
            if not any(self._commands.values().values()):
                self._say(self.tr("There is nothing to test. Give at least one command."))
                return
            project = await self._draft()
            if problem := await self._sandbox.obstacle():
                self._refuse(problem)
                self._unconfined.show()
                return
            tried = self._commands.values()
            async with aclosing(self._context.backend.projects.try_out(project)) as progress:
                async for news in progress:
                    if isinstance(news, TryoutStep):
                        self._begin(news.purpose)
                    else:
                        self._report(news, tried)
        except Refusal as refusal:
            if not (self._job and self._job.cancelling()):
                self._refuse(str(refusal))

    def _note_edit(self) -> None:
        if self._job is None and not self._guide.isVisible():
            self.summary.setText(self.tr("Changed since it was tried."))

    def _finish(self, job: "asyncio.Task[None]") -> None:
        if job.cancelling() or job.cancelled():
            self._say(self.tr("Stopped."))
        elif job.exception():
            self._say("")
        self._job = None
        self._swap(self._stop, self.try_button)

    def _begin(self, purpose: str) -> None:
        if self._running:
            self._running.show_state(self.tr("Ended"))
        self._running = self._commands.rows[purpose]
        self._running.show_running()
        steps = {
            "setup": self.tr("Setting up…"),
            "check": self.tr("Checking…"),
            "run": self.tr("Starting the app…"),
        }
        self.summary.setText(steps[purpose])

    def _report(self, tryout: Tryout, tried: dict[str, str | None]) -> None:
        self._sandbox.allow_found([Need(NeedKind.HOST, host) for host in tryout.hosts])
        self._say(self._verdict(tryout))
        self.summary.setToolTip(plain_tooltip("\n".join(tryout.hosts)))
        results = {one.purpose: one for one in tryout.commands}
        for purpose, line in self._commands.rows.items():
            if line.command and line.command == tried[f"{purpose}_command"]:  # not edited meanwhile
                if purpose in results:
                    line.show_result(results[purpose])
                else:
                    line.show_state(self.tr("Not tried"), "archived", "minus")
        self._outputs = {purpose: one.output for purpose, one in results.items()}
        self.blocked.show_needs(tryout.blocked)
        choices = [*[_BLOCKED] * bool(tryout.blocked), *results]
        for name, button in self._shown.buttons.items():
            button.setVisible(name in choices)
        self._shown.setVisible(len(choices) > 1)
        failed = [purpose for purpose, one in results.items() if not one.succeeded]
        if choices:
            self._shown.set_value(_BLOCKED if tryout.blocked else (failed or choices[-1:])[0])
            self._show(self._shown.value())
        tab_as_laid_out(self.window())

    def _verdict(self, tryout: Tryout) -> str:
        if not all(one.succeeded for one in tryout.commands):
            text = self.tr("It does not work yet.")
            outputs = "".join(one.output for one in tryout.commands if not one.succeeded)
            # A refusal whose output names no port or path is not noticed.
            if tryout.confined and not tryout.blocked and _SOUNDS_REFUSED.search(outputs):
                text = self.tr(
                    "It failed. If it needs a local service or a folder, allow that under Sandbox."
                )
        elif tryout.confined:
            text = self.tr("It works in the sandbox.")
        else:
            text = self.tr("It works, unconfined.")
        if not tryout.hosts:
            return text
        hosts = self.tr("Added to the Sandbox tab: {hosts}")
        named = ", ".join(tryout.hosts[:3]) + ", …" * (len(tryout.hosts) > 3)
        return f"{text} {hosts.format(hosts=named)}"

    def _show(self, name: str) -> None:
        self._guide.hide()
        self.blocked.setVisible(name == _BLOCKED)
        self.output.setVisible(name != _BLOCKED)
        self.output.set_text(self._outputs.get(name, "").strip("\n"))
        self.output.moveCursor(QTextCursor.MoveOperation.End)

    def _say(self, text: str) -> None:
        """Shows the text as the summary, and clears the results of an earlier try."""
        self.summary.setText(text)
        self.summary.setToolTip("")
        self._running = None
        for line in self._commands.rows.values():
            line.show_state()
        for part in (self._shown, self.blocked, self.output, self.problem, self._unconfined):
            part.hide()
        self._guide.show()

    def _refuse(self, reason: str) -> None:
        self._say(self.tr("Nothing was run."))
        self._guide.hide()
        self.problem.say(translated(reason))

    def _swap(self, old: Button, new: Button) -> None:
        new.show()
        if old.hasFocus():
            new.setFocus()
        old.hide()

    def _allow(self, needs: list[Need]) -> None:
        self._sandbox.allow_found(needs)
        self.start()

    def _go_unconfined(self) -> None:
        self._sandbox.runs_without_sandbox.setChecked(True)
        self.start()
