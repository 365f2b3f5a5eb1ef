"""A conversation in JSON-RPC, which Codex and ACP agents speak."""

from abc import abstractmethod
from collections.abc import Callable
from itertools import count

from agentcal_desktop.domain.states import Outcome
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.drivers.conversation import Conversation, Json
from agentcal_desktop.runner.run import Run

Then = Callable[[Json], None]

_NO_SUCH_METHOD = -32601


class RpcConversation(Conversation):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._ids = count(1)
        self._awaited: dict[int, tuple[Then, Then]] = {}

    @abstractmethod
    def _notified(self, method: str, params: Json) -> None: ...

    @abstractmethod
    def _asked(self, request_id: int | str, method: str, params: Json) -> bool:
        """Handles a request from the agent. Gives false if the method is unknown."""

    def _refused(self, error: Json) -> None:
        outcome = Outcome.FAILED if self._has_begun else Outcome.COULD_NOT_START
        self._end(
            outcome,
            self._with_age(Text("{name} refused: {error}", name=self._name, error=error.get("message"))),
        )

    def _call(self, method: str, params: Json, then: Then, otherwise: Then | None = None) -> None:
        request_id = next(self._ids)
        self._awaited[request_id] = (then, otherwise or self._refused)
        self._send({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})

    def _notify(self, method: str, params: Json) -> None:
        self._send({"jsonrpc": "2.0", "method": method, "params": params})

    def _respond(self, request_id: int | str, result: Json) -> None:
        self._send({"jsonrpc": "2.0", "id": request_id, "result": result})

    def _hear(self, message: Json) -> None:
        method, params = message.get("method"), message.get("params") or {}
        if method is None:
            then, otherwise = self._awaited.pop(message["id"])
            return otherwise(message["error"]) if message.get("error") else then(message["result"] or {})
        if "id" not in message:
            return self._notified(method, params)
        known = False
        try:
            known = self._asked(message["id"], method, params)
        finally:
            if not known:  # without an answer the agent would wait for ever
                error = {"code": _NO_SUCH_METHOD, "message": f"AgentCal cannot answer {method}."}
                self._send({"jsonrpc": "2.0", "id": message["id"], "error": error})
        return None


def ignore(_: Json) -> None:
    pass
