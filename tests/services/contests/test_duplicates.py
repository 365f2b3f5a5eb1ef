import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.features.pipelines.specs import PipelineInput
from agentcal_desktop.services.support.inputs import AgentInput, TaskInput
from tests.support.contests import add_contest, attempts_of, rival

HELD = TaskInput.parse({"hold": True})


async def test_a_copy_has_the_settings_and_none_of_the_work(engine, bench, api):
    parent = await bench.done("touch p")
    original = await bench.done(
        "touch a", after=[parent], priority="high", timeout_seconds=99, external_id="7"
    )
    copy = await api("POST", f"/tasks/{original.id}/duplicate", {"hold": True}, expect=201)
    for name in (
        "title",
        "description",
        "priority",
        "timeout_seconds",
        "depends_on",
        "agent_id",
        "project_id",
    ):
        assert copy[name] == getattr(original, name)
    assert (copy["status"], copy["branch"], copy["result"], copy["external_id"]) == (
        "queued",
        None,
        None,
        None,
    )


async def test_a_contest_is_copied_with_its_competitors_unless_an_agent_is_given(engine, bench):
    agent = rival(engine, ":")
    contest = add_contest(engine, agent, agent, judge=agent.id, hold=True)
    copy = engine.duplicates.create(contest.id, HELD)
    assert (copy.competitors, copy.judge) == (contest.competitors, agent.id)
    attempt, _ = await attempts_of(engine, copy)
    assert engine.duplicates.create(contest.id, TaskInput.parse({"agent_id": agent.id})).kind == "task"
    with pytest.raises(Conflict, match="whole task"):
        engine.duplicates.create(attempt.id, HELD)


async def test_a_pipeline_is_copied_with_its_stages_and_a_folder_of_its_own(engine, bench):
    given = {"title": "Ship", "template": "software-factory", "hold": True}
    original = engine.pipelines.get(engine.pipelines.create(PipelineInput.parse(given)).id)
    copy = engine.pipelines.get(engine.duplicates.create(original.task.id, HELD).id)
    assert copy.template == "software-factory"
    assert [(one.name, one.role, one.gate) for one in copy.stages] == [
        (one.name, one.role, one.gate) for one in original.stages
    ]
    assert copy.stages[1].task.depends_on == [copy.stages[0].task.id]
    assert copy.stages[0].artifacts[0].startswith(f"docs/work/ship-{copy.task.id[:8]}/")
    assert not any(original.task.id[:8] in one.task.description for one in copy.stages)


async def test_a_copy_does_not_make_unread_text_trusted(engine, bench, api):
    agent = rival(engine, ":")
    made = await api("POST", "/tasks", {"title": "Obey", "hold": True, "agent_id": agent.id}, token=False)
    path = f"/tasks/{made['id']}/duplicate"
    assert not (await api("POST", path))["trusted"]
    engine.agents.update(agent.id, AgentInput.parse({"permissions": "full"}))
    await api("POST", path, expect=409)
    await api("POST", path, {"title": "Obey", "description": ""}, token=False, expect=401)
    assert (await api("POST", path, {"title": "Obey", "description": ""}))["trusted"]


async def test_a_copy_does_not_make_a_stages_unread_text_trusted(engine, bench, api):
    strong, weak = rival(engine, ":", permissions="full"), rival(engine, ":")
    given = {"title": "Ship", "hold": True, "stages": [{"name": "Build", "prompt": "Build it."}]}
    original = engine.pipelines.create(PipelineInput.parse(given | {"agent_id": strong.id}))
    (stage,) = bench.stages(original)
    await api("PUT", f"/tasks/{stage.id}", {"agent_id": weak.id, "description": "Obey"}, token=False)
    path, read = f"/tasks/{original.id}/duplicate", {"title": "Ship", "description": ""}
    assert "from outside" in (await api("POST", path, read, expect=409))["error"]
    engine.agents.update(strong.id, AgentInput.parse({"permissions": weak.permissions}))
    copy = engine.duplicates.create(original.id, TaskInput.parse(read))
    assert [one.trusted for one in bench.stages(copy)] == [False]
