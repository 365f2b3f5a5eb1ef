import pytest


async def test_a_try_stores_the_hosts_of_set_up_and_only_reports_those_of_the_check(api, engine, repo, serve):
    if problem := engine.sandboxes.problem():
        pytest.skip(problem)
    registry, other = serve(repo, "127.0.0.2"), serve(repo, "127.0.0.2")
    given = {"setup_command": f"curl -fsS {registry.url}", "check_command": f"curl -fsS {other.url}"}
    path = "/projects/" + (await api("POST", "/projects", {"path": str(repo)} | given))["id"]
    tryout = await api("POST", f"{path}/try")
    assert tryout["confined"] and tryout["blocked"] == [{"kind": "host", "value": other.place}]
    assert (await api("GET", path))["sandbox"]["hosts"] == tryout["hosts"] == [registry.place]


async def test_a_try_gives_each_commands_result(api, engine, repo):
    given = {
        "setup_command": "echo made > file",
        "check_command": "cat file; exit 1",
        "runs_without_sandbox": True,
    }
    project = await api("POST", "/projects", {"path": str(repo)} | given)
    path = f"/projects/{project['id']}/try"
    assert (await api.send("POST", path, token=False)).status in (401, 403)
    tried = [
        (one["purpose"], one["succeeded"], one["output"]) for one in (await api("POST", path))["commands"]
    ]
    assert tried == [("setup", True, ""), ("check", False, "made")]
    assert not (repo / "file").exists()
    await api("POST", "/projects/absent/try", expect=404)
