"""What a Codex conversation may still be waiting for when its own turn has ended."""

from agentcal_desktop.runner.drivers.conversation import Json
from agentcal_desktop.runner.protocol import TOOLS_SERVER

_LONGEST_REPORT = 20_000


class SubAgents:
    """Codex's sub-agents. Each is a thread of its own, which works on after its parent's turn."""

    def __init__(self) -> None:
        self.turns: dict[str, str | None] = {}  # of working sub-agents, by thread; None until a turn starts
        self._names: dict[str, str] = {}
        self._last_words: dict[str, str] = {}
        self._have_begun: set[str] = set()

    def hear_of(self, item: Json) -> None:
        """Notes sub-agents from an item of the parent, whose turn may end before the new thread's turn starts."""
        threads = []
        if item["type"] == "subAgentActivity":
            self._names[item["agentThreadId"]] = item["agentPath"]
            threads = [item["agentThreadId"]] if item["kind"] == "started" else []
        elif item["type"] == "collabAgentToolCall" and item["tool"] == "spawnAgent":
            threads = item["receiverThreadIds"]
        self.turns |= dict.fromkeys(thread for thread in threads if thread not in self._have_begun)

    def began(self, thread: str, turn: str) -> None:
        self._have_begun.add(thread)
        self.turns[thread] = turn

    def said(self, thread: str, text: str) -> None:
        self._last_words[thread] = text

    def ended(self, thread: str, error: str | None) -> str:
        """Records a sub-agent's end, and gives the report for its parent."""
        self._have_begun.add(thread)
        self.turns.pop(thread, None)
        words = self._last_words.pop(thread, "")[:_LONGEST_REPORT]
        how = f"failed: {error}" if error else "has finished."
        return f"The sub-agent {self._names.get(thread, thread)} {how}\n{words}".strip()


class AskCalls:
    """Open calls of `ask_person`. In code mode the model may leave a call running and go on unanswered."""

    def __init__(self) -> None:
        self._open: dict[str, str] = {}  # threads, by call id
        self._left: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._open)

    def began(self, item: Json, thread: str) -> None:
        if (item.get("server"), item.get("tool")) == (TOOLS_SERVER, "ask_person"):
            self._open[item["id"]] = thread

    def model_went_on(self, thread: str) -> None:
        self._left |= {call for call, owner in self._open.items() if owner == thread}

    def ended(self, item: Json) -> bool:
        """Closes a call. Gives true if the model went on without waiting for the answer."""
        return self._open.pop(item["id"], None) is not None and item["id"] in self._left
