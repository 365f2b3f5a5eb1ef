"""The row from which a task's work is tried, and the control that runs all ready tasks together."""

from functools import partial

from PySide6.QtCore import QEvent, QSize, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.actions import Action
from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.previews import FolderEdits
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.states import Status
from agentcal_desktop.services.backend.settings import ConfigInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.trying.control import RunControl
from agentcal_desktop.views.trying.forms import EditorCommandForm, EditsForm
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.labels import ElidedLabel, plain_tooltip
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row
from agentcal_desktop.views.widgets.menus import Menu
from agentcal_desktop.views.widgets.value import Value
from agentcal_desktop.views.words import short_title

_ROOM_FOR_WORDS = 640
_ROOM_AT_REST = 400  # with no app and no edits to show
_PAUSE_MS = 400  # before the folder is read, which someone who pages through tasks does not need
_MOST_NAMED = 20


def _has_folder(task: Task) -> bool:
    is_put_away = task.merged_at or task.status is Status.ARCHIVED or task.landing is Landing.DISCARDED
    is_passing = task.kind.is_read_only or (task.kind.is_part and task.status is Status.COMPLETED)
    return Action.TRY in task.actions or bool(task.worktree_path and not (is_put_away or is_passing))


class TryBar(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, theme = context, context.theme
        self._task: Task | None = None
        self._edits = FolderEdits()
        self._load = context.loader(self)
        self.control = RunControl(context, self.tr("Run"), context.backend.previews.run_task)
        self.control.run_button.setToolTip(self.tr("Starts the app with this work, and opens it"))
        self.control.changed.connect(self._look_soon)
        self.edits = Value(theme)
        self.edits.clicked.connect(self._show_edits)
        self.editor_button = Button("", "ghost", icon="code", theme=theme)
        self.editor_button.clicked.connect(self.open_editor)
        self.editors_button = IconButton(theme, "chevron-down", self.tr("Choose an editor"), size=24)
        self.editors_button.clicked.connect(
            lambda: context.launch_once((self, "editors"), self._offer_editors)
        )
        self.shell_button = Button("", "ghost", icon="terminal", theme=theme)
        self.shell_button.clicked.connect(self.open_shell)
        self._named = {
            self.editor_button: self.tr("Open in editor"),
            self.shell_button: self.tr("Open a shell"),
        }
        for button, name in self._named.items():
            button.setAccessibleName(name)
            button.setToolTip(name)
        parts = (self.editor_button, self.editors_button, self.shell_button)
        self.setLayout(row(self.control, STRETCH, self.edits, *parts, spacing=0))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(lambda: self._load(self._read_edits))
        self.edits.hide()
        self.hide()

    def show_task(self, task: Task | None) -> None:
        before, self._task = self._task, task
        can_run = bool(task and Action.TRY in task.actions)
        if not (can_run and task and before and before.id == task.id):
            self._set_edits(FolderEdits())
        self.control.show_subject(task.id if task and can_run else None, task.project_id if task else None)
        self.control.setVisible(can_run)
        self.setVisible(bool(task and _has_folder(task)))
        self._look_soon()

    def toggle_run(self) -> None:
        self.control.toggle()

    def open_editor(self) -> None:
        if self._task and _has_folder(self._task):
            self._launch_editor(self._task.id)

    def open_shell(self) -> None:
        if (task := self._task) and _has_folder(task):
            self._context.launch_once(
                ("shell", task.id), partial(self._context.backend.desktop.open_shell, task.id)
            )

    def minimumSizeHint(self) -> QSize:
        return QSize(min(280, super().minimumSizeHint().width()), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._set_edits(self._edits)

    def showEvent(self, event: QShowEvent) -> None:
        self._look_soon()

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.WindowActivate:  # the person may be back from an editor
            self._look_soon()
        return super().event(event)

    def _launch_editor(self, task_id: str, chosen: str | None = None) -> None:
        async def work() -> None:
            backend = self._context.backend
            if chosen:
                await backend.settings.update(ConfigInput.parse({"editor": chosen}))
            if await backend.desktop.editors():
                await backend.desktop.open_editor(task_id, chosen)
            elif isValid(self):
                self._ask_for_editor(task_id)

        self._context.launch_once(("editor", task_id), work)

    def _ask_for_editor(self, task_id: str) -> None:
        EditorCommandForm(self._context, self, partial(self._launch_editor, task_id)).open()

    async def _offer_editors(self) -> None:
        task = self._task
        editors = await self._context.backend.desktop.editors()
        if isValid(self) and task and self._task and task.id == self._task.id:
            menu = Menu(self._context.theme, self)
            for editor in editors:
                mark = "check" if editor is editors[0] else None
                menu.add(editor.name, partial(self._launch_editor, task.id, editor.id), mark)
            menu.addSeparator()
            menu.add(self.tr("Another command…"), partial(self._ask_for_editor, task.id))
            menu.popup_under(self.editor_button)

    def _look_soon(self) -> None:
        if self.isVisible() and self.control.key:
            self._pause.start()

    async def _read_edits(self) -> None:
        if task_id := self.control.key:
            edits = await self._context.backend.previews.edits(task_id)
            if task_id == self.control.key:
                self._set_edits(edits)

    def _set_edits(self, edits: FolderEdits) -> None:
        self._edits = edits
        if count := len(edits.files) + len(edits.while_running):
            words = self.tr("1 file not committed") if count == 1 else self.tr("{count} files not committed")
            self.edits.set(words.format(count=count), color="queued" if edits.files else "muted")
        elif count := edits.commits:
            words = (
                self.tr("With 1 commit of yours") if count == 1 else self.tr("With {count} commits of yours")
            )
            self.edits.set(words.format(count=count), color="muted", enabled=False)
        if count and self.width() < _ROOM_FOR_WORDS and self.control.preview:
            whole = self.edits.words
            self.edits.set(
                f"±{count}", color="queued" if edits.files else "muted", enabled=self.edits.isEnabled()
            )
            self.edits.setAccessibleName(whole)
        self.edits.setVisible(bool(count))
        has_room = self.width() >= (_ROOM_FOR_WORDS if count or self.control.preview else _ROOM_AT_REST)
        for button, name in self._named.items():
            button.setText(name if has_room else "")

    def _show_edits(self) -> None:
        if task_id := self.control.key:
            form = EditsForm(self._context, self, task_id, self._edits)
            form.finished.connect(self._look_soon)
            form.open()


class ReadyRun(QWidget):
    """Hidden unless the project has work that is ready, or its combined run is on."""

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._load = context, context.loader(self)
        self._ready: list[Task] = []
        self.control = RunControl(context, self.tr("Run all ready"), context.backend.previews.run_ready)
        self.control.changed.connect(self._render)
        self.included = ElidedLabel(role="small")
        self.setLayout(column(self.included, self.control, spacing=4))
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        context.feed.tasks_changed.connect(self._hear)
        context.feed.task_deleted.connect(self._refresh)
        self.hide()

    def show_project(self, project_id: str | None) -> None:
        if project_id != self.control.key:
            self._ready = []
            self.control.show_subject(project_id, project_id)
            self._refresh()

    def toggle_run(self) -> None:
        if not self.isHidden():
            self.control.toggle()

    def _hear(self, tasks: list[Task]) -> None:
        if any(task.project_id == self.control.key and task.branch for task in tasks):
            self._refresh()

    def _refresh(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        project_id, landing = self.control.key, (Landing.READY, Landing.CHECKING)
        query = TaskQuery(
            project_id=project_id, status=(Status.COMPLETED,), landing=landing, descending=False
        )
        ready = await self._context.backend.tasks.matching(query) if project_id else []
        if project_id == self.control.key:
            self._ready = ready
            self._render()

    def _render(self) -> None:
        preview = self.control.preview if self.control.is_live else None
        titles = [task.title for task in preview.tasks] if preview else [task.title for task in self._ready]
        lines = [f"• {short_title(title)}" for title in titles[:_MOST_NAMED]] + ["…"] * (
            len(titles) > _MOST_NAMED
        )
        about = "\n".join([self.tr("Runs the app with these tasks merged together:"), *lines])
        for button in (self.control.run_button, self.control.stop_button):
            button.setToolTip(plain_tooltip(about))
            button.setAccessibleDescription(about)
        words = (
            self.tr("1 ready task, merged into its base")
            if len(titles) == 1
            else self.tr("{count} ready tasks, merged together")
        )
        self.included.say(words.format(count=len(titles)) if preview else "")
        self.setVisible(bool(titles))
