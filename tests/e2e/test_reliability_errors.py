"""An unexpected exception is logged and shown, once, and stops nothing else."""

import asyncio
import logging
import subprocess
import sys
import threading

import pytest

from agentcal_desktop.domain.states import Phase
from agentcal_desktop.services.execution.launches import Launches
from agentcal_desktop.services.execution.run_outcomes import RunOutcomes
from agentcal_desktop.services.instance.lock import Instance
from agentcal_desktop.services.support.uncaught import reporting_uncaught
from tests.support.faults import new_task, outcomes, start_listening
from tests.support.waiting import reaches, until


@pytest.fixture
async def problems(idle_engine, home, monkeypatch):
    (instance := Instance(home, "headless")).acquire()
    with reporting_uncaught(idle_engine.background):
        yield await start_listening(idle_engine, monkeypatch)
    instance.release()


@pytest.fixture
def engine(idle_engine, problems):
    return idle_engine


def explode(*_):
    raise RuntimeError("a surprise")


def is_told_once(problems, home):
    log = home.log_file.read_text()
    return len(problems) == log.count("RuntimeError: a surprise") == 1 and "a surprise" in problems[0]


@pytest.mark.parametrize("where", ["step", "launch", "ending"])
async def test_one_in_a_task_fails_that_task_alone(engine, problems, home, monkeypatch, where):
    with monkeypatch.context() as patch:
        if where == "step":
            patch.setitem(engine.phases._steps, Phase.AGENT, explode)
        else:
            patch.setattr(
                *{"launch": (Launches, "describe"), "ending": (RunOutcomes, "settle")}[where], explode
            )
        task = await reaches(engine, new_task(engine), "failed")
    assert "a surprise" in task.error and None not in outcomes(engine, task)
    assert is_told_once(problems, home)
    await reaches(engine, engine.tasks.retry(task.id), "completed")


async def test_the_scheduler_tries_again_and_does_not_flood(engine, problems, home, monkeypatch):
    dispatch, failures = engine.scheduler.dispatch, iter(range(5))
    monkeypatch.setattr(
        engine.scheduler, "dispatch", lambda: dispatch() if next(failures, 5) == 5 else explode()
    )
    await reaches(engine, new_task(engine), "completed")
    assert is_told_once(problems, home)


async def test_repeated_work_outlives_the_cancelling_of_what_it_waits_for(engine, problems):
    awaited, steps = asyncio.get_running_loop().create_future(), []

    async def step():
        steps.append(1)
        if len(steps) == 1:
            await awaited

    engine.background.repeat("Waiting", step, asyncio.Event())
    awaited.cancel()
    await until(lambda: len(steps) == 2)
    assert problems == ["Waiting failed: CancelledError"]


@pytest.mark.parametrize("of", ["store", "engine"])
async def test_a_listener_that_always_fails_keeps_no_other_from_hearing(engine, problems, home, of):
    engine.store._listeners.insert(0, explode) if of == "store" else engine.subscribe(explode)
    await reaches(engine, new_task(engine), "completed")
    assert is_told_once(problems, home)


@pytest.mark.parametrize("where", ["thread", "callback"])
async def test_one_in_a_thread_or_a_callback_is_told(engine, problems, home, where):
    if where == "thread":
        threading.Thread(target=explode).start()
    else:
        asyncio.get_running_loop().call_soon(explode)
    await until(lambda: problems)
    assert is_told_once(problems, home)


async def test_the_log_rotates(engine, home):
    for _ in range(60):
        logging.getLogger(__name__).warning("x" * 100_000)
    sizes = [path.stat().st_size for path in home.root.glob("agentcal.log*")]
    assert len(sizes) == 4 and max(sizes) <= 1 << 20


def test_one_in_a_slot_of_the_real_window_is_shown_once(home):
    code = """
import itertools
from PySide6.QtCore import QTimer
from agentcal_desktop.cli.main import main
from agentcal_desktop.views.shell.window import MainWindow

show_first_page, ticks = MainWindow.show_first_page, itertools.count()

def show_and_misbehave(window, *arguments):
    def tick():
        if next(ticks) >= 20 and window.toasts.shown:
            timer.stop()
            return window.quit_requested.emit()
        raise RuntimeError("a surprise")

    show_first_page(window, *arguments)
    window.context.error_raised.connect(print)
    timer = QTimer(window, interval=5, timeout=tick)
    timer.start()

MainWindow.show_first_page = show_and_misbehave
main()
"""
    arguments = [sys.executable, "-c", code, "--home", home.root, "--port", "0"]
    done = subprocess.run(arguments, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    assert is_told_once(done.stdout.splitlines(), home)
