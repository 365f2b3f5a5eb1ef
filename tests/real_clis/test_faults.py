"""The real CLIs, when their server says no."""

import time

import pytest

from agentcal_desktop.services.support.inputs import TaskInput
from tests.support.real_clis import BOTH
from tests.support.waiting import logs, reaches, until


def outcomes(engine, task):
    return [run.outcome for run in sorted(engine.tasks.runs(task.id), key=lambda run: run.number)]


@BOTH
async def test_a_usage_limit_holds_the_queue_and_then_the_conversation_goes_on(engine, cli, start):
    resets = []

    def limit(_request):
        resets.append(int(time.time()) + 4)
        return cli.usage_limit(resets[0])

    def first_after_the_limit(_request):
        resets.append(time.time())
        return cli.say("Finished.")

    cli.script(cli.run("echo marker-$((6 * 7))"), limit, first_after_the_limit, cli.say("And the next."))
    task = await start(cli, agent={"slots": 1})
    following = engine.tasks.create(TaskInput.parse({"title": "The next"}))
    limited_until = await until(lambda: engine.agents.all()[0].limited_until)
    assert limited_until.timestamp() == resets[0]

    task = await reaches(engine, task, "completed")
    assert (outcomes(engine, task), task.retry_count) == (["usage_limited", "succeeded"], 0)
    assert resets[1] >= resets[0]
    assert task.result == "Finished." and "marker-42" in cli.sent_text(2)
    assert task.tokens == 2 * 1050
    await reaches(engine, following, "completed")
    assert outcomes(engine, following) == ["succeeded"]


@pytest.mark.parametrize("kind", ["codex", "claude", "gemini"])
async def test_a_refused_login_takes_the_agent_offline_with_the_fix(engine, cli, start):
    cli.script(cli.login_failure())
    task = await start(cli)
    problem = await until(lambda: engine.agents.all()[0].problem, 90)

    assert "is not logged in" in problem and f'Run "{cli.kind}' in problem
    task = engine.tasks.get(task.id)
    assert (task.status, task.retry_count) == ("queued", 0)


@BOTH
async def test_a_failing_server_spends_a_retry_and_a_bad_request_ends_the_task(engine, cli, start):
    engine_runs = set()

    def refuse(_request):
        status = 500 if len(engine_runs) == 1 else 400
        return {"status": status, "body": {"error": {"message": f"Refused with {status}."}}, "repeat": True}

    cli.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    cli.script(refuse)
    engine.subscribe(
        lambda events: engine_runs.update(one.data["run"].id for one in events if one.event == "run:updated")
    )
    task = await reaches(engine, await start(cli), "failed")

    assert (outcomes(engine, task), task.retry_count) == (["failed", "failed"], 1)
    assert "Refused with 400." in task.error


@BOTH
async def test_it_waits_for_the_network(engine, real_cli, kind, start):
    cli = real_cli(kind, online=False)
    cli.env["CLAUDE_CODE_MAX_RETRIES"] = "1"
    cli.script(cli.say("Back."))
    task = await start(cli)
    await logs(engine, task, "Waiting for the network")
    cli.server.start()
    task = await reaches(engine, task, "completed")

    assert (task.result, outcomes(engine, task)) == ("Back.", ["succeeded"])
