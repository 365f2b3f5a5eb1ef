"""`agentcal run`, and an engine that is killed while an app runs."""

import signal
import subprocess
from functools import partial

from tests.support.agents import SCRIPTED, script
from tests.support.previews import processes_in, server
from tests.support.served import AGENTCAL
from tests.support.waiting import wait


def test_ctrl_c_stops_the_app_and_so_does_a_crash_of_the_engine(served, home, repo):
    call = served.call
    call("PUT", "/system/config", {"min_free_memory_mb": 0, "agent_memory_mb": 0})
    call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
    call("POST", "/projects", {"path": str(repo), "run_command": f"touch visits.db; {server()}"})
    call("POST", "/tasks", {"title": "A task", "description": script("write('a')")})
    (task,) = wait(lambda: call("GET", "/tasks", landing="ready"))
    folder, path = task["worktree_path"], f"/tasks/{task['id']}"

    argv = [*AGENTCAL, "--home", str(home.root), "run", task["id"]]
    as_in_a_terminal = partial(
        signal.signal, signal.SIGINT, signal.SIG_DFL
    )  # a background job ignores Ctrl+C
    with subprocess.Popen(
        argv, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=as_in_a_terminal
    ) as command:
        said = command.stderr.readline()
        command.send_signal(signal.SIGINT)
        assert said.startswith("Open http://localhost:") and command.wait(30) == 0
    assert call("GET", f"{path}/preview")["state"] == "stopped" and not processes_in(folder)

    call("POST", f"{path}/preview")
    wait(lambda: call("GET", f"{path}/preview")["address"])
    served.kill()
    wait(lambda: not processes_in(folder) and not processes_in(home.previews))
    edits = served.start().call("GET", f"{path}/edits")
    assert (edits["files"], edits["while_running"]) == ([], ["visits.db"])
