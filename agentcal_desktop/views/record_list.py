"""A tab that lists records about the task. The records are read only while the tab is showing."""

from typing import Generic, TypeVar

from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row, scrolled

T = TypeVar("T")
AT_A_TIME = 40


class RecordList(QWidget, Generic[T]):
    def __init__(
        self,
        context: Context,
        name: str,
        when_empty: str = "",
        *,
        spacing: int = 8,
        at_a_time: int = AT_A_TIME,
        scrolls: bool = True,
    ) -> None:
        """One that is put inside a scroll area must not have its own."""
        super().__init__()
        self.context = context
        self._task_id: str | None = None
        self._drawn: list[T] = []
        self._limit = self._at_a_time = at_a_time
        self._list = column(spacing=spacing)
        self._empty = Label(when_empty, "muted", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._more = Button(QCoreApplication.translate("RecordList", "Show earlier"), "ghost")
        self._more.clicked.connect(self._show_more)
        self.frame = column(self._list, self._empty, row(self._more, STRETCH), margins=(0, 2, 0, 0))
        if scrolls:
            self.frame.addStretch(1)
            area = scrolled(self.frame)
            area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            area.setAccessibleName(name)
            self.frame = column(area)
        self.setLayout(self.frame)
        self._empty.hide()
        self._more.hide()
        self._load = context.loader(self)

    async def read(self, task_id: str) -> list[T]:
        """Cancelled if the tab turns to another task meanwhile."""
        raise NotImplementedError

    def draw(self, record: T) -> QBoxLayout:
        raise NotImplementedError

    def show_task(self, task_id: str | None) -> None:
        if task_id != self._task_id:
            self._task_id, self._limit = task_id, self._at_a_time
            self._load.cancel()
            self._show([])
            self._empty.hide()
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _show_more(self) -> None:
        self._limit += self._at_a_time
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._load(self._read_and_show)

    async def _read_and_show(self) -> None:
        try:
            records = await self.read(self._task_id) if self._task_id else []
        except NotFound:  # the task has just been deleted
            records = []
        self._show(records)

    def _show(self, records: list[T]) -> None:
        self._empty.setVisible(not records)
        self._more.setVisible(len(records) > self._limit)
        if records[: self._limit] != self._drawn:
            self._drawn = records[: self._limit]
            clear(self._list)
            for record in self._drawn:
                self._list.addLayout(self.draw(record))
