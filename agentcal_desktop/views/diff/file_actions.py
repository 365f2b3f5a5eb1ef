"""What the person does to one file: mark it as viewed, drop it from the change, or take it in."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from agentcal_desktop.domain.diffs import ChangedFile
from agentcal_desktop.domain.landing import LeftOut
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.diff.lines import Lines
from agentcal_desktop.views.diff.sections import Section
from agentcal_desktop.views.diff.snapshot import Snapshot


class FileActions(QObject):
    """Each acts on the whole diff's file, even while a part is shown."""

    viewed_changed = Signal()

    def __init__(self, context: Context, lines: Lines) -> None:
        super().__init__(lines)
        self._context, self._lines = context, lines
        self.shown: Snapshot | None = None
        lines.viewed_toggled.connect(self.toggle_viewed)
        lines.drop_requested.connect(self.drop)

    def toggle_viewed(self, section: Section, *, go_on: bool = False) -> None:
        if (shown := self.shown) is None or section.is_viewed is None:
            return
        lines, file = self._lines, _in_whole(shown, section)
        section.is_viewed = is_viewed = not section.is_viewed
        lines.set_folded(section, is_viewed or file.generated)
        rest = lines.sections[lines.number_of(section) :] if go_on and is_viewed else []
        if following := next((one for one in rest if not one.is_viewed), None):
            lines.go_to_file(following)
        self.viewed_changed.emit()
        self._context.launch(self._context.backend.viewing.mark_viewed(shown.task.id, file, is_viewed))

    def drop(self, section: Section) -> None:
        if not ((shown := self.shown) and section.can_drop):
            return
        context, changes, paths = self._context, self._context.backend.changes, [section.file.path]
        done = self.tr("{path} was dropped from the change").format(path=paths[0])

        async def drop() -> None:
            await changes.drop_files(shown.task.id, paths, shown.whole.commits)
            context.toast(done, partial(changes.restore_files, shown.task.id, paths))

        context.launch_once(("edit files", shown.task.id), drop)

    def take_in(self, file: LeftOut) -> None:
        if not (shown := self.shown):
            return
        context, done = self._context, self.tr("{path} was taken in").format(path=file.path)

        async def take_in() -> None:
            await context.backend.changes.take_in_files(shown.task.id, [file.path])
            context.toast(done)

        context.launch_once(("edit files", shown.task.id), take_in)


def _in_whole(shown: Snapshot, section: Section) -> ChangedFile:
    return next(file for file in shown.whole.files if file.path == section.file.path)
