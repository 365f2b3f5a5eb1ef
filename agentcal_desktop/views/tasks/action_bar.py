"""What can be done to the selected tasks: a bar under the table, and the same as a menu."""

from functools import partial

from PySide6.QtCore import QEvent, QLocale, QObject, QPoint, QSize, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QProgressBar

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.tasks.bulk import Bulk, Verb
from agentcal_desktop.views.tasks.table import TaskTable
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.labels import Label, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, row
from agentcal_desktop.views.widgets.menus import Menu

_MOST_INSPECTED = 200  # a larger selection is offered everything, unread
_QUICK = 20  # so few tasks are done before progress could be read
_ROOM_FOR_WORDS = 92  # a button


class ActionBar(QFrame):
    def __init__(self, context: Context, table: TaskTable, bulk: Bulk) -> None:
        super().__init__()
        self._context, self._table, self._bulk = context, table, bulk
        self._done = self._total = 0
        self.setFixedHeight(48)
        self.hide()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._offer)
        table.selection_changed.connect(self._soon.start)
        table.tasks.edited.connect(self._soon.start)
        table.menu_requested.connect(self._show_menu)
        table.delete_requested.connect(partial(self._do, bulk.delete))
        bulk.progressed.connect(self._show_progress)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._soon.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # A click changes the buttons, so the second half of a double click would press another one.
        return event.type() == QEvent.Type.MouseButtonDblClick

    def _fill(self) -> None:
        """Left until it is first needed, so that the page opens sooner."""
        context, table, bulk = self._context, self._table, self._bulk
        self.count = Label(role="strong")
        self._buttons = {verb: self._button(verb.name, verb.icon) for verb in bulk.verbs}
        for verb, button in self._buttons.items():
            button.clicked.connect(partial(self._do, verb))
        self._priority = self._button(self.tr("Priority"), "flag")
        self._priority.clicked.connect(self._choose_priority)
        clear = IconButton(context.theme, "x", self.tr("Clear the selection"))
        clear.clicked.connect(table.clearSelection)
        *first, last = self._buttons.values()
        self._offers = boxed(row(self.count, 10, *first, self._priority, last, STRETCH, clear, spacing=2))
        self._doing, self._meter, stop = (
            Label(),
            QProgressBar(textVisible=False),
            Button(self.tr("Stop"), "ghost"),
        )
        self._meter.setAccessibleName(self.tr("Progress"))
        stop.clicked.connect(bulk.stop)
        self._progress = boxed(row(self._doing, self._meter, stop, spacing=12))
        self.setLayout(row(self._offers, self._progress, margins=(24, 0, 16, 0)))
        tab_as_laid_out(self.parentWidget() or self)

    def _button(self, name: str, icon: str) -> Button:
        button = Button(name, "ghost", icon=icon, theme=self._context.theme)
        button.setAccessibleName(name)
        button.installEventFilter(self)
        return button

    def _possible(self) -> list[Verb]:
        if self._table.selected_count() > _MOST_INSPECTED:
            return list(self._bulk.verbs)
        tasks = self._context.engine.tasks.many(self._table.selected_ids())
        return [verb for verb in self._bulk.verbs if any(map(verb.applies, tasks))]

    def _offer(self) -> None:
        count, busy = self._table.selected_count(), self._total > _QUICK
        if not (count or busy):
            self.hide()
            return
        if self.layout() is None:
            self._fill()
        self._progress.setVisible(busy)
        self._offers.setVisible(not busy)
        self.show()
        if busy:
            self._doing.setText(self.tr("{done} of {total}").format(done=self._done, total=self._total))
            self._meter.setRange(0, self._total)
            self._meter.setValue(self._done)
            return
        self.count.setText(self.tr("{count} selected").format(count=QLocale().toString(count)))
        possible = self._possible()
        for verb, button in self._buttons.items():
            button.setVisible(verb in possible)
        roomy = self.width() >= 190 + _ROOM_FOR_WORDS * (len(possible) + 1)
        for button in (*self._buttons.values(), self._priority):
            button.setText(button.accessibleName() if roomy else "")
            button.setToolTip("" if roomy else plain_tooltip(button.accessibleName()))

    def _show_progress(self, done: int, total: int) -> None:
        self._done, self._total = done, total
        self._soon.start()

    def _do(self, verb: Verb, _checked: bool = False) -> None:
        if ids := self._table.selected_ids():
            self._bulk.do(verb, ids)

    def _choose_priority(self) -> None:
        menu = Menu(self._context.theme, self)
        for verb in self._bulk.priorities:
            menu.add(verb.name, partial(self._do, verb))
        menu.popup(self._priority.mapToGlobal(QPoint(0, -menu.sizeHint().height())))

    def _show_menu(self, place: QPoint) -> None:
        if not (ids := self._table.selected_ids()):
            return
        menu = Menu(self._context.theme, self._table)
        if len(ids) == 1:
            menu.add(self.tr("Open"), partial(self._context.open_task, ids[0]), "maximize-2")
            menu.add(self.tr("Edit"), partial(self._context.edit_task, ids[0]), "pencil")
            menu.addSeparator()
        for verb in self._possible():
            menu.add(verb.name, partial(self._bulk.do, verb, ids), verb.icon, danger=verb.danger)
        menu.addSeparator()
        for verb in self._bulk.priorities:
            words = self.tr("Priority: {name}").format(name=verb.name)
            menu.add(words, partial(self._bulk.do, verb, ids), verb.icon)
        menu.popup(place)
