"""A home that the released code has written, and left in the middle of its work, goes on under this code."""

import subprocess
from pathlib import Path

import pytest

from tests.support.agents import SCRIPTED, script
from tests.support.repos import commit_file, git
from tests.support.served import Served
from tests.support.waiting import wait

RELEASED = "f132eb3"


@pytest.fixture
def released_code(tmp_path):
    checkout, folder = Path(__file__).parents[2], tmp_path / "released"
    command = ["git", "-c", "safe.directory=*", "archive", RELEASED, "agentcal_desktop", "resources"]
    archive = subprocess.run(command, cwd=checkout, capture_output=True)
    if archive.returncode:
        pytest.skip("this clone lacks the released commit")
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def test_live_runs_an_open_gate_and_unmerged_worktrees(released_code, home, repo, tmp_path):
    served, go = Served(home), tmp_path / "go"
    call = served.call

    def add(title, code, **fields):
        return call("POST", "/tasks", {"title": title, "description": script(code)} | fields)["id"]

    def reaches(task_id, **fields):
        return wait(lambda: fields.items() <= (task := call("GET", f"/tasks/{task_id}")).items() and task)

    commit_file(repo, ".gitignore", "out/\n")
    try:
        served.start(source=released_code)
        call("PUT", "/system/config", {"min_free_memory_mb": 0, "agent_memory_mb": 0})
        call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
        check = f'[ ! -f checked ] || until [ -f "{go}" ]; do sleep 0.02; done'
        project = call("POST", "/projects", {"path": str(repo), "check_command": check, "auto_merge": True})[
            "id"
        ]
        merged = add("Merged", "write('merged')")
        assert "landing" not in reaches(merged, status="completed")
        call("POST", f"/tasks/{merged}/merge")
        code = """
            os.makedirs('out', exist_ok=True); write('out/report', 'Findings'); write('parent')
            os.remove('key') if later.strip() else write('key')
        """
        parent = add("Parent", code)
        child = add("Child", "write('child')", depends_on=[parent])
        stages = [
            {"name": "One", "prompt": script("write('one')"), "gate": "human"},
            {"name": "Two", "prompt": script("write('two')")},
        ]
        pipeline = call("POST", "/pipelines", {"title": "Gated", "stages": stages})["id"]
        (gate,) = wait(lambda: call("GET", "/inbox"))
        reaches(child, status="completed")
        call("POST", f"/tasks/{parent}/revise", {"message": "Remove the key."})
        reaches(parent, status="completed")
        working = add("Working", f"write('early'); print('Begun'); wait_for({str(go)!r}); write('late')")
        checking = add("Checking", "write('checked')")
        wait(lambda: "Begun" in str(call("GET", f"/tasks/{working}/logs")))
        wait(lambda: len(call("GET", f"/tasks/{checking}/runs")) == 2)
        served.kill()

        served.start()
        assert call("GET", f"/projects/{project}")["auto_merge"] is False
        assert reaches(merged)["landing"] == "merged"
        call(
            "PUT", f"/projects/{project}", {"sandbox": {"folders": [f"{go.parent}:ro"]}}
        )  # its check looks there
        go.touch()
        call("POST", f"/inbox/{gate['id']}", {"answer": "approve"})
        for task_id in (working, checking, pipeline):
            assert reaches(task_id, status="completed")["retry_count"] == 0
        assert [run["purpose"] for run in call("GET", f"/tasks/{working}/runs")] == ["agent", "check"]
        shown = {file["path"]: file["task_id"] for file in call("GET", f"/tasks/{child}/diff")["files"]}
        assert shown == {"parent": parent, "child": child}
        report = call("POST", f"/projects/{project}/merge-queue")
        assert (set(report["merged"]), report["refused"]) == (
            {parent, child, working, checking, pipeline},
            [],
        )
        wait(lambda: not any(home.worktrees.iterdir()))
        (kept,) = call("GET", f"/tasks/{parent}/diff")["left_out"]
        assert Path(kept["location"]).read_text() == "Findings"
    finally:
        go.touch()
        served.stop()
    landed = {"merged", "parent", "child", "one", "two", "early", "late", "checked"}
    assert set(git(repo, "ls-files").split()) == landed | {"README.md", ".gitignore"}
    assert " ERROR " not in home.log_file.read_text()
