"""Which skills a task's agent is offered: all, those chosen, or none."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QObject, Signal
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Task
from agentcal_desktop.services.backend.tasks import TaskInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import Button, Segmented, no_mnemonic
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row, scrolled
from agentcal_desktop.views.widgets.popover import Popover
from agentcal_desktop.views.widgets.value import Value

_ROW_HEIGHT, _MOST_ROWS = 26, 8


class SkillChoice(Value):
    """Shows the chosen skills, and opens a popover for choosing others."""

    chosen = Signal(object)  # as `Task.skills`
    dismissed = Signal()  # closes the popover
    library_changed = Signal()  # so `matters` may have changed

    def __init__(self, context: Context, skills: list[str] | None = None) -> None:
        super().__init__(context.theme, QCoreApplication.translate("SkillChoice", "Skills"))
        self._context = context
        self.clicked.connect(self._ask)
        self.set_skills(skills)
        self._library: list[str] = []
        self._load = context.loader(self)
        self.read_library()

    @property
    def matters(self) -> bool:
        """Whether there is any skill to choose."""
        return bool(self.skills or self._library)

    def read_library(self) -> None:
        self._load(self._read_library)

    async def _read_library(self) -> None:
        if (names := await self._context.backend.skills.names()) != self._library:
            self._library = names
            self.library_changed.emit()

    def set_skills(self, skills: list[str] | None) -> None:
        self.skills = skills
        self.set(self.tr("Automatic") if skills is None else ", ".join(skills) or self.tr("None"))

    def _ask(self) -> None:
        modes = {"automatic": self.tr("Automatic"), "chosen": self.tr("Chosen"), "none": self.tr("None")}
        mode, done = Segmented(modes, self.tr("Skills")), Button(self.tr("Set"), "primary")
        mode.set_value("automatic" if self.skills is None else "chosen" if self.skills else "none")
        names = dict.fromkeys([*self._library, *(self.skills or ())])
        boxes = {name: QCheckBox(no_mnemonic(name)) for name in names}
        for name, box in boxes.items():
            box.setChecked(self.skills is None or name in self.skills)
            box.setFixedHeight(_ROW_HEIGHT)
            box.clicked.connect(lambda: mode.set_value("chosen"))
        area = scrolled(column(*boxes.values(), spacing=0, margins=(4, 0, 0, 0)))
        area.setFixedHeight(_ROW_HEIGHT * min(len(boxes), _MOST_ROWS))

        def follow(value: str) -> None:
            for box in boxes.values():
                box.setChecked(value == "automatic")

        def accept() -> bool:
            ticked = [name for name, box in boxes.items() if box.isChecked()]
            self.set_skills(None if mode.value() == "automatic" else ticked)
            self.chosen.emit(self.skills)
            return True

        popover = Popover(self, column(row(mode, STRETCH, done), area), accept)
        self.dismissed.connect(popover.close)
        mode.changed.connect(follow)
        done.clicked.connect(popover.accept)
        popover.show()
        mode.buttons[mode.value()].setFocus()


class SkillsRow(QObject):
    """In the task panel, once there is a skill to choose."""

    def __init__(self, context: Context, add_row: Callable[[str, str, QLayout], QWidget]) -> None:
        super().__init__()
        self._context = context
        self.choice = SkillChoice(context)
        self._row = add_row("puzzle", self.tr("Skills"), row(self.choice, STRETCH))
        self.setParent(self._row)
        self._task: Task | None = None
        self.choice.chosen.connect(self._save)
        self.choice.library_changed.connect(self._show_if_useful)

    def show_task(self, task: Task) -> None:
        if self._task and self._task.id != task.id:
            self.choice.dismissed.emit()  # a choice that was begun for one task must not go to another
        self._task = task
        self.choice.set_skills(task.skills)
        self.choice.read_library()
        self._show_if_useful()

    def _show_if_useful(self) -> None:
        kind = self._task.kind if self._task else None
        takes_skills = kind is not None and not (kind.is_read_only or kind.is_external or kind.has_stages)
        self._row.setVisible(takes_skills and self.choice.matters)

    def _save(self, skills: list[str] | None) -> None:
        if self._task:
            self._context.launch(self._store(self._task.id, skills))

    async def _store(self, task_id: str, skills: list[str] | None) -> None:
        try:
            await self._context.backend.tasks.update(task_id, TaskInput.parse({"skills": skills}))
        except Refusal:
            if isValid(self) and self._task:
                self.choice.set_skills(self._task.skills)
            raise
