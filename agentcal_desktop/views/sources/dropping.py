"""Files of notes that are dropped on the window."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.sources.notes_form import NotesForm, text_of

_DRAGGING = (QEvent.Type.DragEnter, QEvent.Type.DragMove, QEvent.Type.Drop)


class NotesDrop(QObject):
    """Each file opens in the notes form, so that nothing runs on a slip of the hand."""

    def __init__(self, context: Context, target: QWidget) -> None:
        super().__init__(target)
        self._context, self._target = context, target
        target.setAcceptDrops(True)
        target.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QDropEvent) and event.type() in _DRAGGING):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.setDropAction(
                Qt.DropAction.CopyAction
            )  # after a move the file manager would delete the files
            event.accept()
            if event.type() is QEvent.Type.Drop:
                self._context.launch(self._offer(paths))
        return bool(paths)

    async def _offer(self, paths: list[Path]) -> None:
        """One form at a time. Cancelling it gives up the remaining files too."""
        # The shell installs this filter before its first paint, and most launches see no drop.
        for position, path in enumerate(paths):
            try:
                text = await text_of(self._context, path)
            except Invalid as problem:
                self._context.error_raised.emit(str(problem))
                continue
            if not isValid(self):
                return
            form = NotesForm(self._context, self._target, text, path.name)
            rest = paths[position + 1 :]
            form.accepted.connect(lambda rest=rest: self._context.launch(self._offer(rest)))
            form.open()
            return
