"""Codex, through `codex app-server`."""

import shlex
from contextlib import suppress

from agentcal_desktop.domain.states import Fault, Outcome
from agentcal_desktop.runner.drivers import codex_settings as settings
from agentcal_desktop.runner.drivers.calls import text_of, with_arguments
from agentcal_desktop.runner.drivers.conversation import Json
from agentcal_desktop.runner.drivers.permissions import Wish, decide, in_workspace, on_allow_list, only_reads
from agentcal_desktop.runner.drivers.rpc import RpcConversation, ignore
from agentcal_desktop.runner.protocol import Tool
from agentcal_desktop.runner.run import Run

_STATUS_OF = {
    "unauthorized": 401,
    "rateLimitExceeded": 429,
    "internalServerError": 500,
    "serverOverloaded": 503,
    "flexUnavailable": 503,
    "policyCapacityUnavailable": 503,
}
_CONNECTION_ERRORS = {"httpConnectionFailed", "responseStreamConnectionFailed", "responseStreamDisconnected"}
_ACTION_TOOLS = {"read": Tool.READ, "listFiles": Tool.SEARCH, "search": Tool.SEARCH}
_SHELLS = {"sh", "bash", "zsh"}


class CodexDriver(RpcConversation):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._sandbox_works = False
        self._thread = ""
        self._turn: str | None = None
        self._sent: dict[str, list[str]] = {}  # the redirects in each message that awaits its echo
        self._changes: dict[str, list[str]] = {}  # the files of each patch under way
        self._windows: dict[str, Json] = {}  # of the plan's limits

    def start(self) -> None:
        self._launch([*self._spec.argv, "app-server"])
        self._call("initialize", settings.HELLO, self._try_sandbox)

    def steer(self, message_id: str, text: str) -> None:
        self._redirects[message_id] = text
        self._steer_unsent()

    def interrupt(self) -> bool:
        self._is_stopping = True
        if self._turn:
            self._call("turn/interrupt", {"threadId": self._thread, "turnId": self._turn}, ignore, ignore)
        return bool(self._turn or self._ending)

    def _try_sandbox(self, _: Json) -> None:
        self._notify("initialized", {})
        self._call("command/exec", settings.SANDBOX_TRIAL, self._read_config, self._read_config)

    def _read_config(self, trial: Json) -> None:
        self._sandbox_works = trial.get("exitCode") == 0
        self._call("config/read", {}, self._open_thread)  # without a folder, so none of the branch's

    def _open_thread(self, own: Json) -> None:
        thread = settings.thread_settings(self._run, self._sandbox_works, own["config"])

        def begin_anew(_: Json) -> None:
            self._start_afresh()
            self._call("thread/start", thread, self._opened)

        if self._resuming:
            old = {"threadId": self._spec.conversation_id, "excludeTurns": True}
            self._call("thread/resume", thread | old, self._opened, begin_anew)
        else:
            self._call("thread/start", thread, self._opened)

    def _opened(self, result: Json) -> None:
        self._thread = result["thread"]["id"]
        self._begin(self._thread)
        self._start_turn(self._opening(*settings.briefing(self._spec)))

    def _start_turn(self, text: str) -> None:
        self._sent.clear()  # what the last turn did not take in is in this text
        message = self._message(text, list(self._redirects))
        self._call("turn/start", message | settings.turn_settings(self._spec, self._sandbox_works), ignore)

    def _steer_unsent(self) -> None:
        sent = {message_id for message_ids in self._sent.values() for message_id in message_ids}
        for message_id, text in self._redirects.items():
            if self._turn and message_id not in sent:
                # If it is too late, it has no receipt when the turn ends, and starts the next.
                message = self._message(text, [message_id]) | {"expectedTurnId": self._turn}
                self._call("turn/steer", message, ignore, ignore)

    def _message(self, text: str, redirect_ids: list[str]) -> Json:
        client_id = f"{self._spec.run_id}-{next(self._ids)}"
        self._sent[client_id] = redirect_ids
        content = [{"type": "text", "text": text}]
        return {"threadId": self._thread, "clientUserMessageId": client_id, "input": content}

    def _notified(self, method: str, params: Json) -> None:
        own = params.get("threadId") == self._thread  # not a sub-agent's
        if method.startswith("item/") and params.get("item", {}).get("type") != "userMessage":
            self._set_offline(False)
        match method:
            case "turn/started" if own:
                self._turn = params["turn"]["id"]
                self._steer_unsent()
            case "turn/completed" if own:
                self._turn_ended(params["turn"])
            case "item/started":
                self._item_began(params["item"])
            case "item/commandExecution/outputDelta":
                self._calls.print(params["itemId"], params["delta"])
            case "item/completed":
                self._item_ended(params["item"], own)
            case "thread/tokenUsage/updated" if own:
                total = params["tokenUsage"]["total"]
                self._count(total["inputTokens"], total["outputTokens"])
            case "account/rateLimits/updated":
                limits = params["rateLimits"]
                self._windows |= {name: limits[name] for name in ("primary", "secondary") if limits.get(name)}
            case "serverRequest/resolved":
                self._run.withdraw(str(params["requestId"]))
            case "error" if params.get("willRetry"):
                self._retrying(params["error"])

    def _retrying(self, error: Json) -> None:
        name, status = _cause(error)
        self._set_offline(offline := name in _CONNECTION_ERRORS and status is None)
        if not offline:
            self._note(f"Codex is trying again: {error.get('additionalDetails') or error['message']}", "warn")

    def _item_began(self, item: Json) -> None:
        match item["type"]:
            case "commandExecution":
                self._calls.begin(item["id"], _tool_of(item), _script(item["command"]))
            case "fileChange":
                self._changes[item["id"]] = paths = _changed_paths(item)
                self._calls.begin(item["id"], Tool.EDIT, ", ".join(map(self._shortened, paths)))
            case "mcpToolCall":
                name = f"{item['server']}.{item['tool']}"
                self._calls.begin(item["id"], Tool.OTHER, with_arguments(name, item.get("arguments")))
            case "webSearch":
                self._calls.begin(item["id"], Tool.OTHER, f"Search the web {item.get('query') or ''}".strip())
            case "imageView":
                self._calls.begin(item["id"], Tool.READ, self._shortened(item["path"]))
            case "collabAgentToolCall" | "sleep" | "imageGeneration" | "contextCompaction":
                self._calls.begin(item["id"], Tool.OTHER, item.get("tool") or item["type"])

    def _item_ended(self, item: Json, own: bool) -> None:
        if item["type"] == "userMessage":
            return self._confirm(self._sent.pop(item.get("clientId") or "", []))
        if item["type"] == "agentMessage":
            return self._say(item["text"]) if own else None
        self._changes.pop(item["id"], None)
        output, failure = item.get("aggregatedOutput") or "", None
        if item["type"] == "mcpToolCall":
            output = text_of((item.get("result") or {}).get("content"))
        if item.get("exitCode"):
            failure = f"Exited with code {item['exitCode']}."
        elif item.get("status") in ("failed", "declined"):
            failure = (item.get("error") or {}).get("message") or f"{item['status'].capitalize()}."
        return self._calls.end(item["id"], output, failure)

    def _turn_ended(self, turn: Json) -> None:
        self._turn = None
        self._calls.end_all()
        if self._is_stopping:
            self._end(Outcome.KILLED)
        elif turn["status"] != "completed":
            self._turn_failed(turn.get("error") or {"message": f"Codex's turn was {turn['status']}."})
        elif self._redirects:
            self._start_turn("\n\n".join(self._redirects.values()))
        else:
            self._succeed()

    def _turn_failed(self, error: Json) -> None:
        name, status = _cause(error)
        if name == "usageLimitExceeded":
            full = [window for window in self._windows.values() if window["usedPercent"] >= 100]
            resets_at = max((window["resetsAt"] for window in full if window.get("resetsAt")), default=None)
            self._end(Outcome.USAGE_LIMITED, error["message"], resets_at=resets_at)
        elif name.endswith("SpendLimitExceeded"):
            self._end(Outcome.USAGE_LIMITED, error["message"])
        elif status is None and name in {*_CONNECTION_ERRORS, "responseTooManyFailedAttempts"}:
            self._end(Outcome.FAILED, error["message"], Fault.TRANSIENT)
        else:
            self._fail(error["message"], status)

    def _asked(self, request_id: int | str, method: str, params: Json) -> bool:
        spec, reason = self._spec, params.get("reason")
        yes: Json = {"decision": "accept"}
        no: Json = {"decision": "decline"}
        match method:
            case "item/commandExecution/requestApproval":
                command = _script(params.get("command") or "")
                if network := params.get("networkApprovalContext"):
                    wish = Wish(Tool.OTHER, f"the network, to reach {network['host']}", False, reason)
                elif not in_workspace(spec, [params.get("cwd") or "."]):
                    wish = Wish(Tool.RUN, f"{command} (in {params['cwd']})", False, reason)
                elif only_reads(spec, command):
                    wish = Wish(Tool.READ, command, True)
                else:
                    # Once approved, a command may leave the sandbox; so under one, none is routine.
                    routine = not self._sandbox_works and on_allow_list(spec, command)
                    wish = Wish(Tool.RUN, command, routine, reason)
            case "item/fileChange/requestApproval":
                paths = self._changes.get(params["itemId"], [])
                files = ", ".join(map(self._shortened, paths)) or params.get("grantRoot") or "files"
                wish = Wish(Tool.EDIT, files, in_workspace(spec, paths), reason)
            case "item/permissions/requestApproval":
                wish = Wish(Tool.OTHER, with_arguments("more access", params["permissions"]), False, reason)
                yes, no = {"permissions": params["permissions"]}, {"permissions": {}}
            case "mcpServer/elicitation/request":
                wish = Wish(Tool.OTHER, f"{params['serverName']}: {params.get('message')}", False)
                yes, no = {"action": "accept"}, {"action": "decline"}
            case _:
                return False

        def reply(approved: bool, comment: str | None) -> None:
            if comment and self._turn:
                # A decision carries no words, so they go as a message.
                words = self._message(f"About your request ({wish.subject[:200]}): {comment}", [])
                self._call("turn/steer", words | {"expectedTurnId": self._turn}, ignore, ignore)
            self._respond(request_id, yes if approved else no)

        decide(self._run, str(request_id), wish, reply)
        return True


def _cause(error: Json) -> tuple[str, int | None]:
    """Codex's name for an error, and the HTTP status that goes with it."""
    info = error.get("codexErrorInfo") or "other"
    if isinstance(info, str):
        return info, _STATUS_OF.get(info)
    name, details = next(iter(info.items()))
    return name, details.get("httpStatusCode")


def _script(command: str) -> str:
    """What the model wrote, without the shell that Codex puts round it."""
    with suppress(ValueError):
        match shlex.split(command):
            case [shell, "-c" | "-lc", script] if shell.removeprefix("/usr").removeprefix("/bin/") in _SHELLS:
                return script
    return command


def _tool_of(item: Json) -> Tool:
    tools = {_ACTION_TOOLS.get(action["type"], Tool.RUN) for action in item.get("commandActions") or []}
    return Tool.RUN if not tools or Tool.RUN in tools else min(tools)


def _changed_paths(item: Json) -> list[str]:
    moved = [change["kind"].get("move_path") for change in item["changes"]]
    return [*(change["path"] for change in item["changes"]), *filter(None, moved)]
