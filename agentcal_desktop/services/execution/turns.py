"""Makes tasks that end together take their steps one by one, so that the window can catch up in between."""

import asyncio

_PAUSE_WHEN_BUSY = 0.02


class Turns:
    def __init__(self) -> None:
        self._turn, self._in_line = asyncio.Lock(), 0

    async def wait(self) -> None:
        self._in_line += 1
        try:
            async with self._turn:
                await asyncio.sleep(_PAUSE_WHEN_BUSY if self._in_line > 2 else 0)
        finally:
            self._in_line -= 1
