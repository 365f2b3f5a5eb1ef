"""A stage is an ordinary task to the API, so whatever is done to it must keep its pipeline whole."""

import pytest

from tests.support.agents import add_project, script, scripted_agent
from tests.support.waiting import reaches, until


@pytest.fixture
async def at_gate(api, engine, repo):
    """A pipeline whose first stage waits for approval, and its two stages."""
    await add_project(engine, repo)
    scripted_agent(engine)
    stages = [{"name": "One", "prompt": script(""), "gate": "human"}, {"name": "Two", "prompt": script("")}]
    made = await api("POST", "/pipelines", {"title": "Build it", "stages": stages})
    await until(engine.inbox.open_items)
    pipeline = engine.pipelines.get(made["id"])
    return pipeline.task, *(stage.task for stage in pipeline.stages)


async def approve(api, engine):
    item = (await until(engine.inbox.open_items))[0]
    await api("POST", f"/inbox/{item.id}", {"answer": "approve"})


@pytest.mark.parametrize("path", ["/tasks/{}/retry", "/stages/{}/rerun"])
async def test_running_a_failed_stage_again_takes_its_pipeline_to_the_end(api, engine, at_gate, path):
    pipeline, one, _ = at_gate
    await api("POST", f"/tasks/{one.id}/kill")
    await reaches(engine, pipeline, "failed")
    await api("POST", path.format(one.id))
    await approve(api, engine)
    await reaches(engine, pipeline, "completed")


async def test_restoring_a_stage_takes_its_pipeline_to_the_end(api, engine, at_gate):
    pipeline, _, two = at_gate
    await api("PUT", f"/tasks/{two.id}", {"status": "archived"})
    await approve(api, engine)
    await reaches(engine, pipeline, "failed")
    await api("PUT", f"/tasks/{two.id}", {"status": "queued"})
    await reaches(engine, pipeline, "completed")


async def test_no_edit_passes_a_gate_or_leaves_a_pipeline_waiting_for_itself(api, at_gate):
    pipeline, one, two = at_gate
    path = f"/tasks/{two.id}"
    await api("PUT", path, {"depends_on": []}, token=False, expect=401)
    await api("PUT", path, {"project_id": None}, expect=409)
    assert "cycle" in (await api("PUT", path, {"depends_on": [one.id, pipeline.id]}, expect=400))["error"]

    held = await api("POST", "/pipelines", {"title": "Later", "stages": [{"name": "One"}], "hold": True})
    (stage,) = await api("GET", f"/tasks?parent_id={held['id']}")
    refused = await api("PUT", f"/tasks/{held['id']}", {"depends_on": [stage["id"]]}, expect=400)
    assert "cycle" in refused["error"]
