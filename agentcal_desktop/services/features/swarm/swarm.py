"""One swarm's folder: follows its registry, and tells the person when that stays unreadable."""

import asyncio
import time
from pathlib import Path

from agentcal_desktop.domain.states import ItemKind
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.core import Core
from agentcal_desktop.services.features.swarm.sync import Sync
from agentcal_desktop.services.inbox.service import close_item, open_item
from agentcal_desktop.services.support.background import wait_for_event
from agentcal_desktop.services.support.watching import Watcher
from agentcal_desktop.store.tables import InboxRow

READ_EVERY = 10.0
TOLERATED_SECONDS = 5.0  # a script that rewrites the file in place leaves it invalid for a moment


class Swarm:
    def __init__(self, core: Core, folder: str) -> None:
        self._core, self._folder = core, folder
        self.sync = Sync(core, folder)
        self.spawning, self.steering = asyncio.Lock(), asyncio.Lock()
        self._unreadable_since: float | None = None
        self._told = False

    async def follow(self) -> None:
        changed = asyncio.Event()
        with Watcher(step_ms=100).watching(Path(self._folder), changed):
            while True:
                changed.clear()
                try:
                    await self.sync.run()
                    self._update_notice()
                except Exception as error:  # a full disk, say: the next reading catches up
                    self._core.background.report("Reading a swarm's registry", error)
                doubting = self._unreadable_since is not None and not self._told
                await wait_for_event(changed, TOLERATED_SECONDS / 4 if doubting else READ_EVERY)

    def withdraw_notice(self) -> None:
        for item_id in self._notices():
            with self._core.store.write() as transaction:
                close_item(transaction, transaction.session.get_one(InboxRow, item_id))

    def _notices(self) -> list[str]:
        return [
            item.id for item in self._core.inbox.open_items() if item.data.get("swarm_dir") == self._folder
        ]

    def _update_notice(self) -> None:
        if self.sync.problem is None:
            self._unreadable_since, self._told = None, False
            self.withdraw_notice()
        elif self._unreadable_since is None:
            self._unreadable_since = time.monotonic()
        elif not self._told and time.monotonic() - self._unreadable_since >= TOLERATED_SECONDS:
            if not self._notices():
                text = Text(
                    "{problem} The swarm's tasks stay as they were until it can be read again.",
                    problem=self.sync.problem,
                )
                notice = InboxRow(
                    kind=ItemKind.NOTICE, text=text, options=["dismiss"], data={"swarm_dir": self._folder}
                )
                with self._core.store.write() as transaction:
                    open_item(transaction, notice)
            self._told = True
