from datetime import UTC, datetime, timedelta

import pytest

from agentcal_desktop.services.features.pipelines.specs import PipelineInput
from tests.support.agents import add_project, add_task, limit_agent, script, scripted_agent
from tests.support.waiting import reaches, until

LATER = datetime.now(UTC).replace(microsecond=0) + timedelta(days=6)


@pytest.mark.parametrize(
    ("method", "action", "body"),
    [("POST", "/try-now", None), ("POST", "/check", None), ("PUT", "", {"slots": 2})],
)
async def test_what_lifts_a_limit(engine, api, method, action, body):
    agent = scripted_agent(engine, model="opus")
    limit_agent(engine, agent, LATER, ["opus"])
    task = add_task(engine, project_id=None)
    assert (task.waiting.reason, task.waiting.until) == ("usage_limit", LATER)
    assert engine.scheduler.forecast().tasks[0].start == LATER

    reply = await api(method, f"/agents/{agent.id}{action}", body)
    assert (reply["limited_until"], reply["limited_models"]) == (None, [])
    await reaches(engine, task, "completed")


async def test_only_the_stage_that_uses_the_model_waits(engine, repo):
    await add_project(engine, repo)
    limit_agent(engine, scripted_agent(engine, model="sonnet"), LATER, ["opus"])
    (engine.home.root / "roles").mkdir(exist_ok=True)
    (engine.home.root / "roles" / "sage.toml").write_text('title = "Sage"\nmodel = "claude-opus-5-6"\n')
    stages = [
        {"name": "One", "prompt": script("pass")},
        {"name": "Two", "prompt": script("pass"), "role": "sage"},
    ]
    pipeline = engine.pipelines.create(PipelineInput.parse({"title": "T", "stages": stages}))
    first, second = (stage.task for stage in engine.pipelines.get(pipeline.id).stages)
    await reaches(engine, first, "completed")
    await until(lambda: (why := engine.tasks.get(second.id).waiting) and why.until == LATER)


async def test_allowing_extra_usage_needs_the_token(engine, api):
    path = f"/agents/{scripted_agent(engine).id}"
    assert (await api("GET", path))["allow_extra_usage"] is False
    await api("PUT", path, {"allow_extra_usage": True}, token=False, expect=401)
    await api(
        "POST", "/agents", {"name": "A", "type": "claude", "allow_extra_usage": True}, token=False, expect=401
    )
    assert (await api("PUT", path, {"allow_extra_usage": True}))["allow_extra_usage"] is True
    assert (await api("PUT", path, {"allow_extra_usage": False}, token=False))["allow_extra_usage"] is False


async def test_a_limit_past_which_calls_are_paid_is_lifted_only_on_purpose(engine, api):
    agent = scripted_agent(engine)
    limit_agent(engine, agent, LATER, limit_could_pay=True)
    await api("POST", f"/agents/{agent.id}/try-now", token=False, expect=401)
    await api("POST", f"/agents/{agent.id}/check")
    assert (await api("PUT", f"/agents/{agent.id}", {"name": "Renamed"}))["limited_until"]
    assert not (await api("POST", f"/agents/{agent.id}/try-now"))["limited_until"]


async def test_work_that_is_sent_back_waits_for_a_limit_that_came_meanwhile(engine, repo, tmp_path):
    check = (
        f"[ ! -f work ] || {{ touch {tmp_path}/in; until [ -f {tmp_path}/go ]; do sleep .05; done; false; }}"
    )
    await add_project(engine, repo, check_command=check)
    agent, task = scripted_agent(engine), add_task(engine, "write('work')")
    await until((tmp_path / "in").exists)
    limit_agent(engine, agent, LATER)
    (tmp_path / "go").touch()

    assert (await reaches(engine, task, "queued")).waiting.reason == "usage_limit"
    assert [run.purpose for run in engine.tasks.runs(task.id)] == ["agent", "check"]
