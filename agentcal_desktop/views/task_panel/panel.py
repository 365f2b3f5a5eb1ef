"""One task, whole: beside the page in one column, or filling it in two."""

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame

from agentcal_desktop.domain.actions import Action
from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.events import (
    AgentEvent,
    AgentUpdated,
    InboxEvent,
    LiveEvent,
    ProjectEvent,
    TaskDeleted,
    TaskEvent,
    any_of,
)
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.domain.task_overviews import TaskDetail
from agentcal_desktop.views.changes.branch import has_changes
from agentcal_desktop.views.changes.delivery import DeliveryCard
from agentcal_desktop.views.clipboard import copy_text
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.skills.choice import SkillsRow
from agentcal_desktop.views.swarm.task_row import SwarmRow
from agentcal_desktop.views.task_actions import add_to_menu
from agentcal_desktop.views.task_panel.actions import Actions
from agentcal_desktop.views.task_panel.activity import Activity
from agentcal_desktop.views.task_panel.notices import Notice
from agentcal_desktop.views.task_panel.properties import Properties
from agentcal_desktop.views.task_panel.request import RequestCard
from agentcal_desktop.views.task_panel.texts import DescriptionField, TitleField
from agentcal_desktop.views.task_panel.used_memory import UsedMemory
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.labels import Hairline
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row
from agentcal_desktop.views.widgets.menus import Menu
from agentcal_desktop.views.widgets.scrolling import SnugScroll, keep_scroll_room

TWO_COLUMNS_FROM = 760
SIDE = 28


class TaskPanel(QFrame):
    expand_toggled = Signal(bool)  # true: the panel asks to fill the page

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.task: Task | None = None  # on show
        self._task_id: str | None = None  # on show, or being read to replace it
        self._is_opening = False
        self._load = context.loader(self)
        self.expanded = False
        self.setAccessibleName(self.tr("Task"))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        header = self._build_header()
        self.title, self.properties = TitleField(context), Properties(context)
        self.swarm = SwarmRow(context, self.properties.add_row)
        self.skills = SkillsRow(context, self.properties.add_row)
        self.notice, self.description = Notice(context), DescriptionField(context)
        self._details = SnugScroll(
            column(
                self.title,
                self.properties,
                self.notice,
                Hairline(),
                self.description,
                STRETCH,
                spacing=10,
                margins=(SIDE, 6, SIDE - 10, 6),
            )
        )
        keep_scroll_room(self._details)
        self.activity, self.approval, self.controls = (
            Activity(context),
            RequestCard(context),
            Actions(context),
        )
        self.memory = UsedMemory(context, self.activity)
        self.delivery = DeliveryCard(context, self.activity.changes.diff_seen)
        self.delivery.left_out_requested.connect(self.activity.open_left_out)
        self.delivery.changes_requested.connect(self.activity.open_changes)
        self.activity.tabs.currentChanged.connect(self._turn_tab)
        self._work = column(self.activity, self.approval, self.delivery, self.controls, spacing=12)
        self._work.setStretch(0, 1)
        self._fold = Hairline()
        self._work_box = boxed(column(self._fold, self._work, spacing=0))
        self._columns = column(self._details, self._work_box, spacing=0)
        for part in (self._details, self._work_box, self._terminal, self._folder):
            part.hide()  # until there is a task to fill them
        self._columns.setStretch(1, 1)
        self.setLayout(layout := column(header, self._columns, spacing=0))
        layout.setAlignment(header, Qt.AlignmentFlag.AlignTop)

        self._details.verticalScrollBar().rangeChanged.connect(self._mark_fold)
        self.description.cursorPositionChanged.connect(
            self._keep_caret_in_view, Qt.ConnectionType.QueuedConnection
        )
        context.feed.committed.connect(self._take_in)

    def _build_header(self) -> QBoxLayout:
        theme = self._context.theme
        close = IconButton(theme, "chevrons-right", self.tr("Close panel"))
        self._expand = IconButton(theme, "maximize-2", self.tr("Fill the page"))
        self._terminal = IconButton(theme, "square-terminal", self.tr("Open in terminal"))
        self._folder = IconButton(theme, "folder-open", self.tr("Open folder"))
        self._more = IconButton(theme, "ellipsis", self.tr("More actions"))
        close.clicked.connect(self._context.close_task)
        self._expand.clicked.connect(self.toggle_expanded)
        self._terminal.clicked.connect(self._open_terminal)
        self._folder.clicked.connect(self._open_folder)
        self._more.clicked.connect(self._show_menu)
        buttons = (close, self._expand, STRETCH, self._terminal, self._folder, self._more)
        return row(*buttons, spacing=0, margins=(SIDE - 7, 12, SIDE - 7, 2))

    def show_task(self, task_id: str) -> None:
        self.save()
        self._task_id, self._is_opening = task_id, True
        self._load.cancel()
        self._load(self._refresh)

    async def _refresh(self) -> None:
        if self._task_id is None:
            return
        tasks = self._context.backend.tasks
        try:
            detail = await tasks.detail(self._task_id)
        except NotFound:
            self._forget()
            self._context.close_task()
            return
        was_opening, self._is_opening = self._is_opening, False
        self._show(detail)
        if was_opening and detail.task.unseen:
            self._context.launch(tasks.mark_seen([detail.task.id]))

    def _forget(self) -> None:
        self.task = self._task_id = None
        for part in (self.title, self.description, self.activity):
            part.show_task(None)

    def save(self) -> None:
        """Writes what is being typed, without waiting for a pause."""
        self.title.save()
        self.description.save()

    def lead_to(self, task_id: str, action: Action) -> None:
        """Puts the focus on the control for one of `panel_actions`, without acting."""
        if (task := self.task) is None or task.id != task_id or action not in task.actions:
            return
        if action in (Action.REDIRECT, Action.REVISE):
            self.controls.start_writing(revision=action is Action.REVISE)
            return
        if action is not Action.BRING_BACK and has_changes(task):
            self.activity.open_changes()
        if action is Action.DISCARD and self.delivery.isHidden():
            self._open_menu(at_discard=True)
        else:
            self.delivery.lead_to(action)

    def set_expanded(self, expanded: bool) -> None:
        self.expanded = expanded
        if expanded:
            self._expand.set_icon("minimize-2", self.tr("Show beside the page"))
        else:
            self._expand.set_icon("maximize-2", self.tr("Fill the page"))

    def toggle_expanded(self) -> None:
        self.set_expanded(not self.expanded)
        self.expand_toggled.emit(self.expanded)

    def _show(self, detail: TaskDetail) -> None:
        task = detail.task
        if is_new := self.task is None or self.task.id != task.id:
            self.save()  # what was typed while the task was being read
            self._details.verticalScrollBar().setValue(0)
        self.activity.suit(task, is_new=is_new)
        self.task = task
        for part in (self.title, self.notice, self.description, self.delivery):
            part.show_task(task)
        self.properties.show_task(detail)
        self.controls.show_task(task, detail.outbox)
        self.approval.show_items(detail.requests, task.id)
        self.activity.show_task(task.id)
        self._details.show()
        self._work_box.show()
        self.swarm.show_task(task)
        self.skills.show_task(task)
        for button in (self._terminal, self._folder):
            button.setVisible(task.worktree_path is not None)
        self._arrange()

    def _take_in(self, events: list[LiveEvent]) -> None:
        if (task_id := self._task_id) is None:
            return
        deleted = {event.task_id for event in events if isinstance(event.payload, TaskDeleted)}
        if task_id in deleted:
            self._load.cancel()
            self._forget()
        elif self._is_opening or self.task is None:  # the reading under way may be older than these events
            self._load(self._refresh)
        else:
            if any_of(events, TaskEvent):  # an agent's event then only tells that its load has changed
                events = [event for event in events if not isinstance(event.payload, AgentUpdated)]
            if any(self._concerns(event, self.task) for event in events):
                self._load(self._refresh)

    def _concerns(self, event: LiveEvent, task: Task) -> bool:
        if event.task_id is None:
            return isinstance(event.payload, AgentEvent | ProjectEvent)
        other = event.payload.task if isinstance(event.payload, TaskEvent) else None
        if task.kind.has_stages or task.kind is TaskKind.STAGE:
            pipeline_id = task.id if task.kind.has_stages else task.parent_id
            if pipeline_id in (event.task_id, other and other.parent_id) or isinstance(
                event.payload, InboxEvent
            ):
                return True
        return event.task_id == task.id or (
            other is not None and (task.id in other.depends_on or self.properties.mentions(other.id))
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _turn_tab(self) -> None:
        self._arrange()
        if not self.activity.changes.isHidden():
            self._details.verticalScrollBar().setValue(0)  # the strip above a diff is for the title

    def _arrange(self) -> None:
        reading = not self.activity.changes.isHidden()  # a diff takes all the room but the title's
        wide = self.width() >= TWO_COLUMNS_FROM and not reading
        self._details.setMaximumHeight(self.title.height() + 12 if reading else self.maximumHeight())
        direction = QBoxLayout.Direction
        self._columns.setDirection(direction.LeftToRight if wide else direction.TopToBottom)
        self._columns.setStretch(0, int(wide))
        self._details.setMaximumWidth(680 if wide else self.maximumWidth())
        self._work.setContentsMargins(8 if wide else SIDE, 2 if wide else 8, SIDE, 18)
        # In one column the details scroll, so that they never squeeze out the log of a task at work.
        at_work = self.task is not None and self.task.status is Status.RUNNING and not self.task.needs_you
        is_pipeline = self.task is not None and self.task.kind.has_stages
        share = 0.4 if is_pipeline and self.approval.isHidden() else 0.33 if at_work else 0.24
        self.activity.setMinimumHeight(max(130, round(self.height() * share)))
        self.description.setMaximumHeight(max(200, self.height() - (160 if wide else 420)))
        self._mark_fold()

    def _mark_fold(self) -> None:
        """A line where the details pass out of sight."""
        stacked = self._columns.direction() == QBoxLayout.Direction.TopToBottom
        cut = self._details.verticalScrollBar().maximum() > 0 and self.activity.changes.isHidden()
        self._fold.setVisible(stacked and cut)

    def _keep_caret_in_view(self) -> None:
        if self.description.hasFocus() and (content := self._details.widget()):
            caret = self.description.mapTo(content, self.description.cursorRect().center())
            self._details.ensureVisible(0, caret.y(), 0, 36)

    def _open_terminal(self) -> None:
        if self.task:
            self._context.launch(self._context.backend.desktop.open_task_terminal(self.task.id))

    def _open_folder(self) -> None:
        if self.task:
            self._context.launch(self._show_folder(self.task.id))

    async def _show_folder(self, task_id: str) -> None:
        folder = await self._context.backend.desktop.task_folder(task_id)
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
            self._context.error_raised.emit(self.tr("No file manager could open {path}.").format(path=folder))

    def _show_menu(self) -> None:
        self._open_menu(at_discard=False)

    def _open_menu(self, *, at_discard: bool) -> None:
        if (task := self.task) is None:
            return
        menu = Menu(self._context.theme, self)
        menu.add(self.tr("Edit"), self.controls.edit, "pencil")
        menu.add(self.tr("Limits and fallback…"), self.properties.edit_limits, "sliders-horizontal")
        menu.add(self.tr("Copy task ID"), lambda: copy_text(self._context, task.id), "copy")
        if path := task.worktree_path:
            menu.add(self.tr("Copy folder path"), lambda: copy_text(self._context, path), "folder")
        menu.addSeparator()
        if Action.DISCARD in task.actions and self.delivery.isHidden():  # the card has its own button
            menu.add(self.tr("Discard the work"), lambda: self.delivery.requests.discard(task), "trash-2")
            if at_discard:
                menu.setActiveAction(menu.actions()[-1])
        add_to_menu(menu, self._context, self, task, in_panel=True)
        corner = self._more.mapToGlobal(self._more.rect().bottomRight())
        corner.setX(corner.x() - menu.sizeHint().width())
        menu.popup(corner)
