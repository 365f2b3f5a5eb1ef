"""Claude Code's plan. It writes a whole list with `TodoWrite`, or one step at a time with its task tools."""

import re

from agentcal_desktop.runner.drivers.calls import text_of
from agentcal_desktop.runner.drivers.conversation import Json

_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")


class Todos:
    def __init__(self) -> None:
        self.steps: dict[str, tuple[str, str]] = {}  # the words and the status of each, by its id
        self._calls: dict[str, Json] = {}

    def called(self, call: Json) -> None:
        if call["name"] in _TOOLS:
            self._calls[call["id"]] = call

    def answered(self, result: Json) -> bool:
        """Takes in a tool's result. Gives true if the plan changed."""
        call = self._calls.pop(result["tool_use_id"], None)
        if call is None or result.get("is_error"):
            return False
        given, before = call["input"], dict(self.steps)
        if call["name"] == "TodoWrite":
            self.steps = {str(n): (one["content"], one["status"]) for n, one in enumerate(given["todos"])}
        elif call["name"] == "TaskCreate":
            if number := re.search(r"#(\w+)", text_of(result.get("content"))):
                self.steps[number[1]] = (given["subject"], "pending")
        elif known := self.steps.get(key := str(given.get("taskId"))):
            self.steps[key] = (given.get("subject", known[0]), given.get("status", known[1]))
            if given.get("status") == "deleted":
                del self.steps[key]
        return self.steps != before
