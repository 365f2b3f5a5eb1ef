"""The queue outlives a window that dies, and nothing outlives a window that quits."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from agentcal_desktop.services.instance import standby
from agentcal_desktop.services.instance.client import Client
from agentcal_desktop.services.instance.crashes import last_crash
from tests.support.agents import SCRIPTED, script
from tests.support.served import AGENTCAL, end_successor
from tests.support.waiting import wait

# The app, which prints each dialog that it opens as a line of JSON.
_PROGRAM = """
import json, resource
from agentcal_desktop.cli.main import main
from agentcal_desktop.views.widgets.dialogs import Question

def report(question):
    print(json.dumps(question.message.text()), flush=True)
    show(question)

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
show, Question.open = Question.open, report
main()
"""


@pytest.fixture
def launch(home):
    windows = []

    def launch(*options):
        argv = [sys.executable, "-c", _PROGRAM, "--home", home.root, "--port", "0", *options]
        windows.append(subprocess.Popen(argv, stdout=subprocess.PIPE, text=True))
        return windows[-1]

    yield launch
    for window in windows:
        window.kill()
        window.communicate()
    end_successor(home)


def address(home):
    with suppress(FileNotFoundError):
        return json.loads(home.api_file.read_text())
    return {}


def serving(home, window):
    wait(lambda: window.poll() is not None or address(home).get("pid") == window.pid, 60)
    assert window.poll() is None
    return window


def standbys(window):
    found = []
    for child in psutil.Process(window.pid).children():
        with suppress(psutil.NoSuchProcess):
            if standby.__name__ in child.cmdline():
                found.append(child)
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def said_until_quit(window):
    window.terminate()
    said = window.communicate(timeout=60)[0]
    assert window.returncode == 0
    return [json.loads(line) for line in said.splitlines()]


@pytest.mark.timeout(240)
def test_the_queue_goes_on_after_a_crash_and_the_next_launch_says_so_once(home, launch, tmp_path):
    window, call = serving(home, launch()), Client(home).call
    [successor], url, go = standbys(window), address(home)["url"], tmp_path / "go"
    call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
    task = {"title": "A task", "project_id": None}
    first = call("POST", "/tasks", task | {"description": script(f"wait_for('{go}')")})["id"]
    second = call("POST", "/tasks", task | {"description": script(""), "depends_on": [first]})["id"]
    wait(lambda: list(home.task_folder(first).glob("*/state.json")))

    window.send_signal(signal.SIGSEGV)
    assert window.wait(60) == -signal.SIGSEGV
    wait(lambda: address(home).get("pid") == successor.pid)
    assert sum(successor.cpu_times()[:2]) < 5  # CPU time, as the wall clock depends on the other tests
    assert address(home)["url"] == url
    go.touch()
    wait(lambda: call("GET", f"/tasks/{second}")["status"] == "completed", 60)
    assert len(list(home.task_folder(first).glob("*/spec.json"))) == 1
    assert "Segmentation fault" in home.crash_file.read_text()
    status = subprocess.check_output([*AGENTCAL, "--home", home.root, "status"], text=True)
    assert f"process {successor.pid} took over" in status

    [said] = said_until_quit(serving(home, launch()))
    assert "the queue went on" in said and str(home.crash_file) in said
    wait(lambda: is_gone(successor))
    assert said_until_quit(serving(home, launch())) == []


def test_a_launch_straight_after_a_kill_ends_up_alone_in_charge(home, launch):
    [successor] = standbys(window := serving(home, launch()))
    home.window_settings.write_text("[General]\nlanguage=zh_CN\n")
    window.kill()
    [said] = said_until_quit(serving(home, launch()))
    assert "意外" in said
    wait(lambda: is_gone(successor))
    assert not home.api_file.exists()


def test_a_successor_that_fails_is_not_started_again_and_no_takeover_is_claimed(home, launch):
    [successor] = standbys(window := serving(home, launch()))
    with closing(sqlite3.connect(home.database)) as database, database:
        database.execute("update alembic_version set version_num = '9999'")
    window.kill()
    wait(lambda: is_gone(successor))
    assert "newer" in home.log_file.read_text()
    assert not last_crash(home).taken_over


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_quit_leaves_nothing_running(home, launch, stop):
    if signal.getsignal(stop) is signal.SIG_IGN and stop == signal.SIGHUP:
        pytest.skip("the tests run under nohup")
    [waiting] = standbys(window := serving(home, launch()))
    window.send_signal(stop)
    assert window.wait(60) == 0
    wait(lambda: is_gone(waiting))
    assert not last_crash(home)


def test_a_refusal_at_start_leaves_nothing_running(home, launch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        window = launch("--port", str(taken.getsockname()[1]))
        assert "cannot be used" in window.stdout.readline()
    wait(lambda: not standbys(window))
    assert not last_crash(home)


def test_the_demo_has_no_standby(home, launch):
    window = serving(home.demo, launch("--demo"))
    assert not standbys(window)
    said_until_quit(window)


def test_a_deleted_home_is_not_made_again(home, launch):
    [waiting] = standbys(window := serving(home, launch()))
    window.send_signal(signal.SIGSTOP)  # so that the window writes nothing more
    shutil.rmtree(home.root)
    window.kill()
    wait(lambda: is_gone(waiting))
    assert not home.root.exists()


@pytest.mark.parametrize("logged_out", [True, False])
def test_a_window_that_dies_with_its_display_has_no_successor(home, launch, monkeypatch, logged_out):
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-test")
    (display := home.root.parent / "wayland-test").touch()
    monkeypatch.setenv("XDG_RUNTIME_DIR", os.fspath(display.parent))
    [waiting] = standbys(window := serving(home, launch()))
    if logged_out:
        display.unlink()
    window.kill()
    wait(lambda: is_gone(waiting) or address(home).get("pid") == waiting.pid)
    assert is_gone(waiting) == logged_out
    assert (last_crash(home) is None) == logged_out
