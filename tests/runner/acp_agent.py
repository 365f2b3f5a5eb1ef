"""A stand-in ACP agent. The first line of a prompt is a JSON list of steps; any other prompt is echoed."""

import json
import os
import sys

CHOICES = [
    {"optionId": kind, "name": kind, "kind": kind} for kind in ("allow_always", "allow_once", "reject_once")
]
OPTIONS = [{"id": "m", "category": "model"}, {"id": "e", "category": "thought_level"}]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, /, **more):
    send(method="session/update", params={"sessionId": "s1", "update": {"sessionUpdate": kind, **more}})


def say(text):
    for chunk in (text[:3], text[3:]):
        update("agent_message_chunk", content={"type": "text", "text": chunk})


def receive():
    return json.loads(sys.stdin.readline() or sys.exit())


def use_tool(number, call):
    """False if the turn was cancelled."""
    update("tool_call", toolCallId=f"c{number}", status="pending", **call)
    params = {"sessionId": "s1", "toolCall": {"toolCallId": f"c{number}"}, "options": CHOICES}
    send(id=number, method="session/request_permission", params=params)
    while "result" not in (message := receive()):
        pass
    chosen = message["result"]["outcome"].get("optionId", "cancelled")
    content = [{"type": "content", "content": {"type": "text", "text": chosen}}]
    update("tool_call_update", toolCallId=f"c{number}", status="completed", content=content)
    return chosen != "cancelled"


def turn(text):
    if os.environ.get("SILENT") and not text.startswith("["):
        return {"result": {"stopReason": "end_turn"}}
    for number, step in enumerate(
        json.loads(text.partition("\n")[0]) if text.startswith("[") else [{"say": text}]
    ):
        if "say" in step:
            say(step["say"])
        elif "tool" in step and not use_tool(number, step["tool"]):
            return {"result": {"stopReason": "cancelled"}}
        elif "plan" in step:
            update("plan", entries=step["plan"])
        elif "hang" in step:
            update("tool_call", toolCallId="long", title="A long call", status="in_progress")
            assert receive()["method"] == "session/cancel"
            return {"result": {"stopReason": "cancelled"}}
        elif "tell" in step:
            say(os.environ[step["tell"]])
        elif "reply" in step:
            return step["reply"]
        elif "crash" in step:
            sys.exit("out of memory")
    update("usage_update", used=1, size=9, cost={"amount": 0.25, "currency": "USD"})
    return {"result": {"stopReason": "end_turn", "usage": {"inputTokens": 100, "outputTokens": 10}}}


def main():
    chosen = []
    while True:
        request = receive()
        params, reply = request["params"], {"result": {}}
        match request["method"]:
            case "initialize":
                about = {"agentCapabilities": {"loadSession": True}, "agentInfo": {"version": "1.2.3"}}
                reply = {"result": {"protocolVersion": 1, **about}}
            case "session/new":
                reply = {"result": {"sessionId": "s1", "configOptions": OPTIONS}}
            case "session/load":
                say("From the history")
            case "session/set_config_option":
                chosen.append(f" {params['configId']}={params['value']}")
            case "session/prompt":
                reply = turn(params["prompt"][0]["text"] + "".join(chosen))
        if "id" in request:
            send(id=request["id"], **reply)


if __name__ == "__main__":
    main()
