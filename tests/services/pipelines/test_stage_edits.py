"""A stage is an ordinary task to the API, so whatever is done to it must keep its pipeline whole."""

import pytest

from agentcal_desktop.services.inbox.digest import waiting_count
from tests.support.agents import add_project, add_task, script, scripted_agent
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


async def test_archiving_a_pipeline_starts_no_stage_and_restoring_it_brings_them_back(api, engine, repo):
    await add_project(engine, repo)
    scripted_agent(engine)
    stages = [{"name": name, "prompt": script("")} for name in ("One", "Two")]
    made = await api("POST", "/pipelines", {"title": "Later", "stages": stages, "hold": True})
    engine.tasks.archive(made["id"])
    engine.scheduler.dispatch()
    assert not engine.tasks.active()
    engine.tasks.restore(made["id"])
    assert [task.status for task in engine.tasks.active()] == ["queued"] * 3
    await reaches(engine, engine.tasks.spawn(made["id"]), "completed")


async def test_what_depends_on_a_stage_is_held_when_the_pipeline_is_deleted(api, engine, at_gate):
    pipeline, _, two = at_gate
    after = add_task(engine, depends_on=[two.id])
    await engine.tasks.kill(pipeline.id)
    await engine.tasks.delete(pipeline.id)
    engine.scheduler.dispatch()
    after = engine.tasks.get(after.id)
    assert (after.status, after.hold, after.depends_on) == ("queued", True, [])


async def test_a_merged_pipeline_that_runs_again_shows_only_what_is_new(api, engine, repo):
    await add_project(engine, repo)
    scripted_agent(engine)
    prompt = script("write('second' if os.path.exists('first') else 'first')")
    made = await api("POST", "/pipelines", {"title": "Twice", "stages": [{"name": "One", "prompt": prompt}]})
    pipeline = await reaches(engine, engine.tasks.get(made["id"]), "completed")
    await engine.changes.merge(pipeline.id, "squash")
    engine.pipelines.rerun_from(engine.pipelines.get(pipeline.id).stages[0].task.id)
    await reaches(engine, pipeline, "completed")
    assert [file.path for file in (await engine.changes.diff(pipeline.id)).files] == ["second"]


async def test_work_that_is_sent_back_to_a_removed_agent_can_be_given_another(api, engine, at_gate):
    pipeline, one, _ = at_gate
    engine.agents.delete(one.agent_id)
    engine.inbox.answer(engine.inbox.open_items()[0].id, "reject")
    assert "Choose another" in (await until(lambda: engine.tasks.get(one.id).waiting)).detail
    await api("PUT", f"/tasks/{one.id}", {"agent_id": scripted_agent(engine).id})
    await approve(api, engine)
    await reaches(engine, pipeline, "completed")


async def test_killing_a_stage_stops_its_pipeline_quietly(engine, at_gate):
    pipeline, one, _ = at_gate
    await engine.tasks.kill(one.id)
    ended = await reaches(engine, pipeline, "failed")
    assert (ended.end_reason, ended.unseen, waiting_count(engine.store)) == ("stopped", False, 0)
