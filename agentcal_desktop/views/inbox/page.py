"""The Inbox page: all that waits for the person, and what ended while they were away."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QStackedWidget, QWidget

from agentcal_desktop.domain.events import InboxEvent, LiveEvent, TaskEvent
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import PERSON
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.inbox.detail import Detail
from agentcal_desktop.views.inbox.entries import MOST_UNSEEN, entries_of
from agentcal_desktop.views.inbox.entry_list import EntryList
from agentcal_desktop.views.inbox.summary import Summary
from agentcal_desktop.views.page_header import PageHeader
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.empty import EmptyState
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row

_SIDE_BY_SIDE_FROM = 720


class InboxPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        theme = context.theme
        self._see_all = Button(self.tr("Mark all as seen"), icon="check-check", theme=theme)
        self.header = PageHeader(context, self.tr("Inbox"), "inbox", self._see_all)
        self.summary, self.list, self.detail = Summary(context), EntryList(theme), Detail(context)
        self.empty = EmptyState(
            theme,
            "inbox",
            self.tr("Nothing needs you"),
            self.tr("Approvals, questions, failures and finished work gather here."),
        )
        self._columns = row(self.list, self.detail, spacing=18)
        self._full = boxed(column(self._columns, self._key_hints(), spacing=6))
        self._body = QStackedWidget()
        self._body.addWidget(self._full)
        self._body.addWidget(self.empty)
        layout = column(self.header, row(self.summary, margins=(24, 4, 24, 4)), spacing=0)
        layout.addLayout(row(self._body, margins=(14, 4, 24, 10)), 1)
        self.setLayout(layout)
        self.setFocusProxy(self.list)

        self._see_all.clicked.connect(lambda: context.launch(self._mark_all_seen(context.project_filter)))
        self.list.chosen_changed.connect(self._show_chosen)
        self.list.option_pressed.connect(self.detail.choose)
        self.list.open_pressed.connect(self.detail.open_task)
        self.list.edit_pressed.connect(self.detail.edit_task)
        self.list.write_pressed.connect(self.detail.request.start_writing)
        self.detail.request.answered.connect(self.list.setFocus)
        self._refresher = Refresher(self, delay_ms=400)
        self._load = context.loader(self)
        self._refresher.due.connect(lambda: self._load(self._reload))
        # The person's own answer skips the delay, so that their next key meets the next entry.
        self._at_once = QTimer(self, singleShot=True, interval=0)
        self._at_once.timeout.connect(self._refresher.now)
        context.project_filter_changed.connect(self._refresher.now)
        context.feed.committed.connect(self._hear)

    def _key_hints(self) -> QBoxLayout:
        hints = {
            "↑ ↓": self.tr("Move"),
            "1–9": self.tr("Press that button"),
            "C": self.tr("Comment"),
            self.tr("Enter"): self.tr("Open task"),
            self.tr("Ctrl A"): self.tr("Select its kind"),
        }
        line = row(spacing=5, margins=(10, 0, 0, 0))
        for key, meaning in hints.items():
            line.addLayout(row(Label(key, "key"), ElidedLabel(meaning, "small"), 8, spacing=5))
        line.addLayout(row(STRETCH), 1)
        return line

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.list.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide, direction = self.width() >= _SIDE_BY_SIDE_FROM, QBoxLayout.Direction
        self._columns.setDirection(direction.LeftToRight if wide else direction.TopToBottom)
        self._columns.setStretch(0, 2)
        self._columns.setStretch(1, 3)
        self.list.setMaximumWidth(440 if wide else _SIDE_BY_SIDE_FROM)
        self.detail.setContentsMargins(0 if wide else 10, 0, 0, 0)

    def event(self, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and self.detail.isAncestorOf(self.focusWidget() or self):
            event.accept()  # before the window's own shortcut for Esc takes the key
            if event.type() is QEvent.Type.KeyPress:
                self.list.setFocus()
            return True
        return super().event(event)

    def _hear(self, events: list[LiveEvent]) -> None:
        listed = {entry.task.id for entry in self.list.entries if entry.task}
        for event in events:
            task = event.payload.task if isinstance(event.payload, TaskEvent) else None
            if isinstance(event.payload, InboxEvent) or (task and (task.unseen or task.id in listed)):
                if event.actor == PERSON.name and not self.detail.is_busy:
                    self._at_once.start()
                self._refresher.soon()
                return

    async def _reload(self) -> None:
        context = self._context
        contents = await context.backend.inbox.contents(context.project_filter, MOST_UNSEEN)
        entries = entries_of(contents, context.cached.projects)
        self.list.set_entries(entries)
        self._body.setCurrentWidget(self._full if entries else self.empty)
        if entries and self.isVisible() and self.window().focusWidget() in (None, self.window()):
            self.list.setFocus()
        waiting = sum(entry.item is not None for entry in entries)
        counts = (
            (waiting, self.tr("{count} to answer")),
            (len(entries) - waiting, self.tr("{count} to look at")),
        )
        line = " · ".join(text.format(count=count) for count, text in counts if count)
        self.header.summary.setText(line or self.tr("All caught up"))
        self._see_all.setEnabled(len(entries) > waiting)
        self.summary.refresh()

    def _show_chosen(self) -> None:
        self.detail.show_entries(self.list.chosen())

    async def _mark_all_seen(self, project_id: str | None) -> None:
        unseen = await self._context.backend.tasks.matching_ids(TaskQuery(unseen=True, project_id=project_id))
        self.detail.mark_seen(unseen)
