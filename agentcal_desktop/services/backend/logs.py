"""Reading a task's log: by the page, as an outline, and by search."""

import asyncio
import threading
from collections.abc import Sequence

from agentcal_desktop.domain.conversations import Conversation
from agentcal_desktop.domain.logs import Fold, Kind, Place
from agentcal_desktop.domain.records import LogLine, Prompt
from agentcal_desktop.services.backend.area import Area
from agentcal_desktop.services.logs import search

_FEW_LINES = 5_000  # more than this are outlined in a worker thread
_TAIL_LINES = 40


class LogsArea(Area):
    async def count(self, task_id: str) -> int:
        return self._engine.logs.count(task_id)

    async def read(self, task_id: str, after: int = 0, limit: int = 1000) -> list[LogLine]:
        return self._engine.logs.read(task_id, after, limit)

    async def authors(self, task_id: str) -> dict[str, str]:
        """The author of each of the task's messages, by the message's id."""
        return {message.id: message.author for message in self._engine.tasks.messages(task_id)}

    async def outline(self, task_id: str, place: Place, until: int) -> tuple[list[Fold], Place]:
        """The folds from `place` to line `until`, and the place to go on from."""
        files = self._engine.logs.files(task_id)
        if until - place.lines <= _FEW_LINES:
            return search.outline(files, place, until)
        return await asyncio.to_thread(search.outline, files, place, until)

    async def search(self, task_id: str, query: str) -> list[int]:
        """The seq of each matching line. Cancelling the call ends the search."""
        abandoned = threading.Event()
        try:
            return await asyncio.to_thread(search.search, self._engine.logs.files(task_id), query, abandoned)
        finally:
            abandoned.set()

    async def text(self, task_id: str, spans: Sequence[tuple[int, int]]) -> str:
        """Each span is the seq of its first line, and that of the line after its last."""
        files = self._engine.logs.files(task_id)
        return await asyncio.to_thread(search.plain_text, files, [range(*span) for span in spans])

    async def latest_tool_call(self, task_id: str) -> str:
        """Its first words. Empty if the last lines of the log hold no call."""
        logs = self._engine.logs
        tail = logs.read(task_id, max(0, logs.count(task_id) - _TAIL_LINES), _TAIL_LINES)
        calls = (line.message for line in reversed(tail) if line.kind == Kind.TOOL)
        return next(calls, "")[:80].strip().partition("\n")[0]

    async def conversation(self, task_id: str) -> Conversation:
        return await asyncio.to_thread(self._engine.conversations.read, task_id)

    async def prompts(self, task_id: str) -> list[Prompt]:
        return self._engine.logs.prompts(task_id)
