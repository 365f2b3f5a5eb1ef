"""Twenty tasks that end together take their steps one by one, and the window catches up between."""

import asyncio

_REST_IN_A_CROWD = 0.02


class Turns:
    def __init__(self) -> None:
        self._turn, self._in_line = asyncio.Lock(), 0

    async def wait(self) -> None:
        self._in_line += 1
        try:
            async with self._turn:
                await asyncio.sleep(_REST_IN_A_CROWD if self._in_line > 2 else 0)
        finally:
            self._in_line -= 1
