"""The window as a process: its picture, its launch and its exit."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from PySide6.QtGui import QImage

from agentcal_desktop.services.instance.client import Client
from tests.support.agents import add_task, scripted_agent
from tests.support.served import end_successor
from tests.support.waiting import wait


def command(home, *arguments):
    return [sys.executable, "-m", "agentcal_desktop", "--home", str(home.root), *map(str, arguments)]


def run(home, *arguments):
    return subprocess.run(command(home, *arguments), capture_output=True, text=True, timeout=100)


@pytest.fixture
def start(home):
    started = []

    def start(*arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen(command(home, *arguments, "--port", "0"), text=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
    end_successor(home)


def serving(home, process):
    wait(lambda: process.poll() is not None or home.api_file.exists(), 60)
    assert json.loads(home.api_file.read_text())["pid"] == process.pid


async def test_a_screenshot_needs_no_display_and_changes_nothing(home, idle_engine, tmp_path, monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    scripted_agent(idle_engine)
    task = add_task(idle_engine, project_id=None)
    home.window_settings.write_text(saved := "[General]\ntheme=light\n")
    done = run(home, "screenshot", tmp_path / "out.png", "--page", "week", "--theme", "dark")
    assert (done.returncode, done.stderr) == (0, "")
    picture = QImage(str(tmp_path / "out.png"))
    assert (picture.width(), picture.height()) == (1440, 900)
    assert picture.pixelColor(2, 450).name() == "#202020"
    assert not idle_engine.tasks.runs(task.id)
    assert home.window_settings.read_text() == saved
    assert not home.lock_file.exists()


def test_a_crash_in_native_code_leaves_a_traceback(home, start, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where a core would be dumped
    serving(home, window := start())
    window.send_signal(signal.SIGABRT)
    assert window.wait(60) == -signal.SIGABRT
    assert "in run_with_qt" in home.crash_file.read_text()


def test_cycles_are_freed_on_the_windows_thread_and_never_in_a_worker():
    code = """
import asyncio, threading
from agentcal_desktop.app.opening import run_with_qt

freed_by = set()

class Cycle:
    def __init__(self):
        self.me = self
    def __del__(self):
        freed_by.add(threading.current_thread().name)

async def main():
    while not freed_by:
        await asyncio.to_thread(lambda: all(Cycle() for _ in range(30_000)))
    print(freed_by)

run_with_qt(main)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.stdout == "{'MainThread'}\n"


def test_the_demo_has_a_home_of_its_own_and_something_to_show(home, tmp_path):
    done = run(home, "--demo", "screenshot", tmp_path / "out.png")
    assert (done.returncode, done.stderr) == (0, "")
    with closing(sqlite3.connect(home.demo.database)) as database:
        assert database.execute("select count(*) from task").fetchone()[0] > 10
    assert not home.database.exists()


def test_a_screenshot_writes_nothing_to_a_demo_that_another_engine_may_be_writing(home, tmp_path):
    assert run(home, "--demo", "screenshot", tmp_path / "first.png").returncode == 0
    with closing(sqlite3.connect(home.demo.database)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        done = run(home, "--demo", "screenshot", tmp_path / "second.png")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_screenshot_of_an_unknown_page_names_the_pages(home, tmp_path):
    done = run(home, "screenshot", tmp_path / "out.png", "--page", "fortnight")
    assert done.returncode != 0
    assert "week" in done.stderr
    assert not (tmp_path / "out.png").exists()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_second_launch_leaves_the_first_in_charge_until_it_is_stopped(home, start, stop):
    first = start()
    serving(home, first)
    second = run(home, "--port", "0")
    assert (second.returncode, second.stdout.strip()) == (0, "AgentCal is already open.")
    assert Client(home).call("GET", "/system/status")
    first.send_signal(stop)
    _, errors = first.communicate(timeout=60)
    assert first.returncode == 0
    assert "Traceback" not in errors
    assert not home.api_file.exists()


def test_a_launch_beside_a_headless_engine_says_so_and_leaves_it_running(home, start):
    headless = start("serve")
    serving(home, headless)
    window = start()
    assert f"process {headless.pid}" in window.stdout.readline()
    window.terminate()
    assert window.wait(60) == 0
    assert headless.poll() is None


def test_a_database_that_cannot_be_opened_is_explained(home, start):
    home.create()
    with closing(sqlite3.connect(home.database)) as database, database:
        database.execute("create table alembic_version (version_num text)")
        database.execute("insert into alembic_version values ('9999')")
    window = start()
    assert "newer" in wait(lambda: (line := window.stderr.readline()).startswith("agentcal:") and line)
    window.terminate()
    assert window.wait(60) == 1
