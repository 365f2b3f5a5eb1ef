"""The title and the description, edited in place. What is being typed always wins over an incoming change."""

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent

from agentcal_desktop.domain.records import Task
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.editor.editor import MarkdownEditor
from agentcal_desktop.views.task_panel.edits import change, write
from agentcal_desktop.views.widgets.growing import GrowingInput
from agentcal_desktop.views.widgets.labels import restyle

LONG_TITLE = 70


class TitleField(GrowingInput):
    def __init__(self, context: Context) -> None:
        super().__init__(QCoreApplication.translate("TitleField", "Title"), most_lines=4)
        self._context = context
        self._task: Task | None = None
        self.setObjectName("taskTitle")
        self.document().setDocumentMargin(0)
        self.submitted.connect(self._finish)

    @property
    def _is_edited(self) -> bool:
        return self._task is not None and self.text() != self._task.title

    def show_task(self, task: Task | None) -> None:
        same = self._task and task and self._task.id == task.id
        typing = same and (self._is_edited or self._composing)
        self._task = task
        if task and not typing and self._is_edited:
            self.set_text(task.title)
        restyle(self, "long", len(self.text()) > LONG_TITLE)
        self._fit()  # the text was measured in the last title's size

    def save(self) -> bool:
        if not self._task or not self._is_edited:
            return True
        title = " ".join(self.text().splitlines()).strip() or self._task.title
        if saved := change(self._context, self._task.id, title=title):
            self.set_text(saved.title)
            self.show_task(saved)
        return saved is not None

    def _finish(self) -> None:
        if self.save():
            self.clearFocus()

    def event(self, event: QEvent) -> bool:
        override = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride
        if override and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._is_edited:
            event.accept()  # Escape drops the edit, and leaves the panel open
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._task and self._is_edited and not self._composing:
            self.set_text(self._task.title)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.save()

    def hideEvent(self, event: QHideEvent) -> None:
        self.save()
        super().hideEvent(event)


class DescriptionField(MarkdownEditor):
    def __init__(self, context: Context) -> None:
        super().__init__(context.theme)
        self._context = context
        self._task: Task | None = None
        self._agreed = ""  # the last text that the editor and the store both held
        self._refused: dict[str, str] = {}  # edits the engine would not take, by task
        self.settled.connect(self.save)

    def show_task(self, task: Task | None) -> None:
        same = self._task and task and self._task.id == task.id
        self._task = task
        if task is None:
            return
        if not same:
            self._agreed = task.description
            self.set_source(self._refused.get(task.id, task.description))
        elif task.description != self._agreed and not self.is_typing and self.source() == self._agreed:
            self._load(task.description)

    def _load(self, text: str) -> None:
        position = self.textCursor().position()
        self._agreed = text
        self.set_source(text)
        cursor = self.textCursor()
        cursor.setPosition(min(position, self.document().characterCount() - 1))
        self.setTextCursor(cursor)

    def save(self) -> None:
        if (task := self._task) is None:
            return
        text, agreed = self.source(), self._agreed
        if text == agreed:
            self._refused.pop(task.id, None)
            self.show_task(task)  # takes in a change that came while a key was down
            return
        if text == self._refused.get(task.id):
            return
        self._agreed = text  # before the write, whose event comes back here
        if change(self._context, task.id, description=text) is None:
            self._agreed, self._refused[task.id] = agreed, text
            return
        self._refused.pop(task.id, None)

        async def undo() -> None:
            write(self._context, task.id, description=task.description)

        if task.description not in (agreed, text):
            self._context.toast(
                self.tr("The description was changed elsewhere as you typed. Your text replaced it."),
                undo=undo,
            )
