"""Reading from git without piling up calls."""

from collections.abc import Awaitable, Callable

from PySide6.QtCore import QObject
from shiboken6 import isValid

from agentcal_desktop.views.context import Context


class Reader(QObject):
    """Runs `read` one at a time. All that is asked meanwhile becomes one more run."""

    def __init__(self, context: Context, parent: QObject, read: Callable[[], Awaitable[None]]) -> None:
        super().__init__(parent)
        self._context, self._read = context, read
        self._wanted = self._busy = False

    def ask(self) -> None:
        self._wanted = True
        if not self._busy:
            self._busy = True
            self._context.launch(self._run())

    async def _run(self) -> None:
        try:
            while self._wanted and isValid(self):
                self._wanted = False
                await self._read()
        finally:
            self._busy = False
