import random
import subprocess
import time

import pytest

from tests.support.agents import SCRIPTED, script
from tests.support.repos import git
from tests.support.served import AGENTCAL, Served
from tests.support.waiting import wait


def test_one_engine_runs_per_home_and_stops_cleanly(served, home):
    second = subprocess.run(
        [*AGENTCAL, "--home", home.root, "serve", "--port", "0"], capture_output=True, text=True
    )
    assert second.returncode == 1 and "already running" in second.stderr
    assert served.stop() == 0
    assert not home.api_file.exists()


def test_the_demo_makes_real_commits_in_a_home_of_its_own(home):
    served = Served(home.demo).start()
    try:
        [project] = served.call("GET", "/projects")
        [task] = served.call("GET", "/tasks", q="Add humidity")
        wait(lambda: served.call("GET", f"/tasks/{task['id']}")["status"] == "completed", 60)
        branch = served.call("GET", f"/tasks/{task['id']}")["branch"]
        assert git(project["path"], "log", "-1", "--format=%s", branch) == task["title"]
        assert wait(lambda: served.call("GET", "/inbox"))[0]["kind"] == "gate"
    finally:
        served.stop()
    assert not home.database.exists()


@pytest.mark.timeout(240)
def test_twelve_tasks_run_once_each_under_the_cap_while_the_app_is_killed(served, repo, tmp_path):
    chance, ledger = random.Random(2), tmp_path / "ledger"
    served.call("POST", "/projects", {"path": str(repo)})
    served.call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED, "slots": 12})
    code = f"""
        def mark(sign): open('{ledger}', 'a').write(sign + os.environ['AGENTCAL_TASK_ID'] + '\\n')
        mark('+'); time.sleep(0.5); write(os.environ['AGENTCAL_TASK_ID'], 'x'); mark('-')
    """
    ids = []
    for n in range(12):
        fields = {
            "title": f"T{n}",
            "description": script(code),
            "depends_on": chance.sample(ids, min(n, n % 2)),
        }
        ids.append(served.call("POST", "/tasks", fields)["id"])
    for _ in range(8):
        time.sleep(chance.uniform(0, 0.5))  # the moment of the crash
        served.kill()
        served.start()
    wait(lambda: not served.call("GET", "/tasks", status="queued,running"), 120)
    marks = ledger.read_text().split()
    assert sorted(marks) == sorted(sign + task_id for task_id in ids for sign in "+-")
    assert max(sum(1 if mark[0] == "+" else -1 for mark in marks[:n]) for n in range(len(marks))) <= 3
    for task in served.call("GET", "/tasks"):
        assert task["status"] == "completed"
        assert {task["id"], *task["depends_on"]} <= set(
            git(repo, "ls-tree", "--name-only", task["branch"]).split()
        )


@pytest.mark.timeout(240)
def test_a_crash_at_every_stage_boundary_loses_and_repeats_no_stage(served, repo, tmp_path):
    served.call("POST", "/projects", {"path": str(repo), "check_command": "true"})
    served.call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
    stages = [
        {
            "name": name,
            "prompt": script(
                f"open('{tmp_path}/ledger', 'a').write('{name}'); open('f', 'a').write('{name}')"
            ),
        }
        for name in "ABC"
    ]
    stages[1]["gate"] = "human"
    pipeline = served.call("POST", "/pipelines", {"title": "P", "stages": stages})["id"]

    def crash_when(condition):
        wait(condition, 60)
        served.kill()
        served.start()

    for number in range(3):

        def stage(number=number):
            return served.call("GET", f"/pipelines/{pipeline}")["stages"][number]["task"]

        crash_when(lambda: stage()["status"] != "queued")
        if number == 1:
            crash_when(lambda: stage()["needs_you"])
            [item] = served.call("GET", "/inbox")
            crash_when(lambda item=item: served.call("POST", f"/inbox/{item['id']}", {"answer": "approve"}))
        crash_when(lambda: stage()["status"] == "completed")
    wait(lambda: served.call("GET", f"/tasks/{pipeline}")["status"] == "completed")
    assert (tmp_path / "ledger").read_text() == "ABC"
    assert git(repo, "show", f"{served.call('GET', f'/tasks/{pipeline}')['branch']}:f") == "ABC"
