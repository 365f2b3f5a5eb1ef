"""Asks the person about a host that an agent's command wants, while the command waits for its connection."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from uuid import uuid4

from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.runner.run import Reply, Run

_LOOK_EVERY = 0.2


@dataclass
class _Request:
    id: str = field(default_factory=lambda: f"need-{uuid4()}")
    answered: threading.Event = field(default_factory=threading.Event)
    is_approved: bool = False
    connections: int = 0

    def reply(self, approved: bool, _comment: str | None) -> None:
        self.is_approved = approved
        self.answered.set()


class HostRequests:
    """Connections that want the same host share one request, which is withdrawn when the last gives up."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._open: dict[Need, _Request] = {}
        self._lock = threading.Lock()

    def ask(self, need: Need, is_waiting: Callable[[], bool]) -> bool:
        """Blocks until the person answers or the connection gives up. Called on the gateway's threads."""
        with self._lock:
            request = self._open.setdefault(need, _Request())
            request.connections += 1
            if request.connections == 1:
                self._run.post(partial(ask_for, self._run, request.id, need, request.reply))
        while not request.answered.wait(_LOOK_EVERY) and is_waiting():
            pass
        with self._lock:
            request.connections -= 1
            if not request.connections:
                self._run.post(partial(self._run.withdraw, self._open.pop(need).id))
        return request.is_approved


def ask_for(run: Run, request_id: str, need: Need, reply: Reply) -> None:
    words = need.words.worded_as(need.words[0].upper() + need.words[1:])
    run.ask(request_id, words, f"{need.kind}:{need.value}", reply, [need])
