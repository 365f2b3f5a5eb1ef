"""What an agent did in one turn: its plan, the files that it read and changed, and its commands."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from agentcal_desktop.domain.conversations import Work
from agentcal_desktop.domain.logs import Progress
from agentcal_desktop.views.task_panel.entry_list import Fold, Surroundings
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import boxed, column, row

_MOST_STEPS = 100
_STEP_MARKS = {
    Progress.PENDING: ("square", "muted"),
    Progress.IN_PROGRESS: ("circle-dot", "pr_open"),
    Progress.COMPLETED: ("square-check", "running"),
}


class WorkView(QWidget):
    def __init__(self, around: Surroundings) -> None:
        super().__init__()
        self._theme = around.theme
        self.plan, self.read, self.changed, self.commands = folds = [
            Fold(around, icon) for icon in ("list-checks", "file-text", "pencil", "terminal")
        ]
        self.setLayout(column(*folds, spacing=0))

    def show_work(self, work: Work) -> None:
        done = sum(step.progress is Progress.COMPLETED for step in work.plan)
        doing = next((step.text for step in work.plan if step.progress is Progress.IN_PROGRESS), "")
        self.plan.line.set(self.tr("Plan: {done} of {all} done").format(done=done, all=len(work.plan)), doing)
        self.plan.offer(work.plan, partial(self._list_steps, work))
        for fold, paths, count, one, many in (
            (
                self.read,
                work.files_read,
                work.read_count,
                self.tr("Read 1 file"),
                self.tr("Read {count} files"),
            ),
            (
                self.changed,
                work.files_changed,
                work.changed_count,
                self.tr("Changed 1 file"),
                self.tr("Changed {count} files"),
            ),
        ):
            names = ", ".join(path.rpartition("/")[2] for path in paths[:10])
            fold.line.set(one if count == 1 else many.format(count=count), names)
            fold.offer(count and (count, paths), partial(self._list_files, paths, count))
        self._name_commands(work)
        self.commands.offer(work.commands, partial(self._list_commands, work))

    def _name_commands(self, work: Work) -> None:
        count, failed = work.command_count, work.failed_count
        held = Counter[str](command.held for command in work.commands if command.held)
        name = self.tr("Ran 1 command") if count == 1 else self.tr("Ran {count} commands").format(count=count)
        parts = [name] if count else []
        for state, one, many in (
            (
                "waiting",
                self.tr("1 command waits for approval"),
                self.tr("{count} commands wait for approval"),
            ),
            ("rejected", self.tr("1 command rejected"), self.tr("{count} commands rejected")),
            ("unanswered", self.tr("1 command not run"), self.tr("{count} commands not run")),
        ):
            if number := held[state]:
                parts.append(one if number == 1 else many.format(count=number))
        self.commands.line.set(
            " · ".join(parts),
            "" if failed or not work.commands else work.commands[-1].text,
            self.tr("{count} failed").format(count=failed) if failed else "",
        )

    def _list_steps(self, work: Work, box: QLayout) -> None:
        for step in work.plan[:_MOST_STEPS]:
            box.addWidget(self._marked(*_STEP_MARKS[step.progress], ElidedLabel(step.text)))

    def _list_files(self, paths: Sequence[str], count: int, box: QLayout) -> None:
        box.addWidget(listing := Label("\n".join(paths), "small", wrap=True, selectable=True))
        listing.setFont(self._theme.mono())
        self._say_rest(count - len(paths), box)

    def _list_commands(self, work: Work, box: QLayout) -> None:
        self._say_rest(work.command_count - sum(not command.held for command in work.commands), box)
        looks = {
            "waiting": ("hand", "needs_you", self.tr("Waiting for approval")),
            "rejected": ("ban", "muted", self.tr("Rejected")),
            "unanswered": ("minus", "muted", self.tr("Not run")),
        }
        for command in work.commands:
            text = ElidedLabel(command.text, "small")
            text.setFont(self._theme.mono())
            ran = ("x", "failed", self.tr("Failed")) if command.failed else ("chevron-right", "faint", "")
            icon, color, meaning = looks[command.held] if command.held else ran
            text.setAccessibleDescription(meaning)
            box.addWidget(line := self._marked(icon, color, text))
            line.setToolTip(meaning)

    def _marked(self, icon: str, color: str, text: Label) -> QWidget:
        line = row(IconLabel(self._theme, icon, color, 13), spacing=6, margins=(0, 1, 0, 1))
        line.addWidget(text, 1)
        return boxed(line)

    def _say_rest(self, count: int, box: QLayout) -> None:
        if count:
            box.addWidget(Label(self.tr("{count} more in the log").format(count=count), "small"))
