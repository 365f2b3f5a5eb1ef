from datetime import UTC, datetime, timedelta

import pytest

from agentcal_desktop.services.pipelines.specs import PipelineInput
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
