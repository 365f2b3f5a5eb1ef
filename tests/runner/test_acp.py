"""The ACP driver, against a stand-in agent."""

import json
import os
import sys
from pathlib import Path

import pytest

from agentcal_desktop.runner.drivers.probe import Probe, probe
from agentcal_desktop.runner.protocol import Usage

AGENT = [sys.executable, "-S", str(Path(__file__).with_name("acp_agent.py"))]


def command(text):
    return {"tool": {"kind": "execute", "title": "Shell", "rawInput": {"command": text}}}


def edit(path):
    return {"tool": {"kind": "edit", "title": "Edit", "locations": [{"path": str(path)}]}}


@pytest.fixture
def acp(runner):
    def launch(*steps, **fields):
        return runner(**{"driver": "acp", "argv": AGENT, "prompt": json.dumps(steps)} | fields).launch()

    return launch


def test_routine_calls_pass_and_others_wait_for_the_person(acp, work):
    run = acp(
        {"say": "Looking."},
        edit(work / "a.txt"),
        command("git commit -am 'A; b'"),
        {"tool": {"kind": "other", "title": "agentcal_report_progress"}},
        command(f"cat {work}/secrets.json"),
        command("npm install one"),
        command("npm install two"),
        edit(work / ".." / "outside.txt"),
        {"say": "Done."},
        unreadable_paths=[f"{work}/secrets.json"],
    )
    run.answer(run.shows("Run: npm install one", "request"), "approve_for_task")
    run.answer(run.shows("outside.txt", "request"), "reject")

    assert run.result().message == "Done."
    assert run.texts() == [*["allow_once"] * 3, "reject_once", *["allow_once"] * 2, "reject_once"]
    assert [event["key"] for event in run.events("request")] == ["run:npm install", "edit:../outside.txt"]
    assert run.texts("message") == ["Looking.", "Done."]


def test_leave_to_use_a_tool_does_not_widen_the_allow_list(acp):
    run = acp(command("git status"), command("git log"), command("git push"), allowed_tools=["read"])
    run.answer(run.shows("git status", "request"), "approve_for_task")
    run.answer(run.shows("git push", "request"), "reject")

    assert run.result().outcome == "succeeded"
    assert run.texts() == ["allow_once", "allow_once", "reject_once"]


def test_a_comment_on_a_rejection_reaches_the_agent(acp):
    run = acp(command("git push"))
    run.answer(run.shows("git push", "request"), "reject", "Leave it local.")
    assert "Leave it local." in run.result().message


def test_a_redirect_withdraws_the_open_request_and_starts_a_turn(acp):
    run = acp(command("git push"))
    request = run.shows("git push", "request")
    run.steer("m1", "/stop that\nand do this")

    assert run.result().message.startswith("From the user:\n\n/stop that\nand do this")
    assert [event["id"] for event in run.events("answer")] == [request["id"]]
    assert [event["id"] for event in run.events("receipt")] == ["m1"]


def test_a_stop_cancels_the_turn(acp):
    run = acp({"hang": True})
    run.shows("A long call", "tool")
    run.folder.send({"kind": "stop"})
    assert run.result().outcome == "killed"


def test_a_resumed_session_adds_to_its_usage_and_repeats_no_history(acp):
    run = acp(
        conversation_id="s1",
        resume_prompt="Go on.",
        messages=[{"id": "m1", "text": "And this."}],
        prior_usage=Usage(input_tokens=5, output_tokens=1, cost_usd=0.1),
    )
    assert run.result().outcome == "succeeded"
    assert run.texts("message") == ["Go on.\n\nAnd this."]
    assert run.texts("receipt") == ["And this."]
    assert run.folder.read_state().usage == Usage(input_tokens=105, output_tokens=11, cost_usd=0.25)


def test_the_model_and_effort_are_chosen(acp):
    assert acp(prompt="Hello", model="big", effort="low").result().message == "Hello m=big e=low"


def test_the_plan_and_the_files_are_logged(acp, work):
    plan = [{"content": "Read", "status": "completed"}, {"content": "Write\nit", "status": "pending"}]
    run = acp({"plan": plan}, edit(str(work / "a.txt")), {"say": "Done."})
    run.result()
    assert run.texts("plan") == ["[x] Read\n[ ] Write it"]
    assert [event["paths"] for event in run.events("tool")] == [["a.txt"]]


def test_json_is_taken_out_of_its_fence(acp):
    run = acp({"say": 'Here:\n```json\n{"a": 1}\n```'}, output_schema={"type": "object"})
    assert run.result().message == '{"a": 1}'


@pytest.mark.parametrize(
    ("step", "outcome", "fault", "words"),
    [
        ({"reply": {"error": {"code": -32000, "message": "Sign in"}}}, "failed", "login", "not logged in"),
        ({"reply": {"error": {"code": 429, "message": "Quota"}}}, "usage_limited", None, "Quota"),
        ({"reply": {"error": {"code": 429, "message": "Over its spending cap"}}}, "failed", "login", "cap"),
        ({"reply": {"error": {"code": -32602, "message": "rate limit"}}}, "failed", None, "rate limit"),
        ({"reply": {"result": {"stopReason": "refusal"}}}, "failed", None, "refused"),
        ({"crash": True}, "failed", "transient", "out of memory"),
    ],
)
def test_endings(acp, step, outcome, fault, words):
    result = acp(step).result()
    assert (result.outcome, result.fault) == (outcome, fault)
    assert words in result.error


def test_a_turn_that_ends_at_a_refusal_is_told_to_go_on(acp):
    run = acp({"say": "Pushing."}, command("git push"))
    run.answer(run.shows("git push", "request"), "reject")
    assert "Carry on with the task" in run.result().message


def test_opencode_is_set_to_go_on_after_a_refusal(acp):
    settings = json.loads(acp({"tell": "OPENCODE_CONFIG_CONTENT"}, driver="opencode").result().message)
    assert settings["experimental"]["continue_loop_on_deny"] is True


END_TURN = {"reply": {"result": {"stopReason": "end_turn"}}}


@pytest.mark.parametrize(
    ("steps", "outcome", "fault"),
    [
        ([END_TURN], "failed", "transient"),
        ([{"say": "Looking."}, command("git status"), END_TURN], "failed", "transient"),
        ([{"say": '500 {"error": "down"}'}, END_TURN], "failed", "transient"),
        ([{"say": "Error: insufficient credits"}, END_TURN], "failed", "login"),
        ([{"say": "Error: that was the message, and it is fixed."}], "succeeded", None),
        ([{"say": "500 lines were removed."}, END_TURN], "succeeded", None),
    ],
)
def test_a_providers_error_is_no_success_even_as_end_turn(acp, steps, outcome, fault):
    result = acp(*steps, env={"SILENT": "1"}).result()
    assert (result.outcome, result.fault) == (outcome, fault)


def test_a_cli_that_is_too_old_to_start_is_named(runner):
    old = "import sys; print('1.0.9') if '--version' in sys.argv else sys.exit('unknown option')"
    result = runner(driver="claude", argv=[sys.executable, "-S", "-c", old]).launch().result()
    assert (
        result.error.startswith("Claude Code 1.0.9 is too old. Update it")
        and "unknown option" in result.error
    )


def test_the_probe_greets_it():
    assert probe("acp", AGENT, dict(os.environ)) == Probe(None, "1.2.3", "allow_list")


@pytest.mark.parametrize("driver", ["codex", "claude", "gemini", "acp"])
def test_the_probe_says_why_a_program_does_not_start(driver):
    broken = [sys.executable, "-S", "-c", "raise SystemExit('node: not found')"]
    assert "(node: not found). Update or reinstall" in probe(driver, broken, dict(os.environ)).problem
