"""A program reads a record, changes one field and sends all of it back."""

AGENT = {"name": "A", "type": "command", "command": ["git"], "env": {"KEY": "secret"}}


async def test_a_task_keeps_waiting_for_a_project_and_gains_no_estimate(api):
    task = await api("POST", "/tasks", {"title": "T"})
    path = f"/tasks/{task['id']}"
    task = await api("PUT", path, task | {"priority": "high"})
    assert (task["priority"], task["scratch"], task["estimate_is_set"]) == ("high", False, False)
    task = await api("PUT", path, {"project_id": None, "estimated_duration_min": 30})
    assert task["scratch"]
    assert task["estimate_is_set"]


async def test_an_agent_needs_the_token_only_for_what_changed(api):
    agent = await api("POST", "/agents", AGENT)
    path = f"/agents/{agent['id']}"
    assert (await api("PUT", path, agent | {"slots": 5}, token=False))["slots"] == 5
    await api("PUT", path, agent | {"permissions": "full"}, token=False, expect=401)
    await api("PUT", path, agent | {"env": {"KEY": "other"}}, token=False, expect=401)


async def test_a_project_no_longer_names_a_deleted_reviewer(api, repo):
    agent = await api("POST", "/agents", AGENT)
    project = await api("POST", "/projects", {"path": str(repo), "reviewers": [agent["id"]]})
    await api("DELETE", f"/agents/{agent['id']}")
    path = f"/projects/{project['id']}"
    assert (await api("PUT", path, await api("GET", path)))["reviewers"] == []
