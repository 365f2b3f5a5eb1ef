"""The engine dies after the forge has acted and before it hears so."""

import asyncio
from datetime import timedelta

from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.agents import add_task
from tests.support.served import Served
from tests.support.waiting import until


async def test_a_stop_at_every_call_opens_one_pull_request_and_sends_one_follow_up(
    idle_engine, project, github, home
):
    task = add_task(idle_engine, 'write("a.txt", "A" + later)')
    await idle_engine.projects.update(project.id, ProjectInput.parse({"auto_merge": True}))
    heads, crashed_at, crashes = [], set(), []

    async def after(call):
        if github.pulls and (head := github.tip(github.pulls[1]["head"])) not in heads:
            github.statuses[head] = [{"context": "tests", "state": "success" if heads else "failure"}]
            heads.append(head)
        if (moment := (call, len(heads), github.tip("main"))) not in crashed_at:
            crashed_at.add(moment)
            crashes.append(call)
            await engine.stop()
            stopped.set()

    github.after, stopped = after, asyncio.Event()
    while not idle_engine.tasks.get(task.id).merged_at:
        stopped.clear()
        engine = Engine(home)
        engine.pull_requests.pace.ci_shows_up = timedelta(0)
        await engine.start()
        await until(lambda: stopped.is_set() or idle_engine.tasks.get(task.id).merged_at)
        await engine.stop()
    assert {"git/push", "pulls/create", "pulls/merge"} < set(crashes) and len(crashes) > 12
    assert len(github.pulls) == len(idle_engine.tasks.messages(task.id)) == 1
    assert len(idle_engine.tasks.runs(task.id)) == len(heads) == 2
    assert github.calls.count(("pulls/merge", 200)) == 1


async def test_kill_9_as_the_pull_request_opens_and_it_is_merged_before_the_restart(
    idle_engine, project, github, home
):
    task, served = add_task(idle_engine, 'write("a.txt")'), Served(home)

    async def after(call):
        if call == "pulls/create":
            served.kill()

    github.after = after
    try:
        served.start()
        await until(lambda: github.pulls and served.process.poll())
    finally:
        served.kill()
    assert idle_engine.tasks.get(task.id).pr_url is None
    github.merge(1, "squash")
    await idle_engine.start()
    await until(lambda: idle_engine.tasks.get(task.id).merged_at)
    assert len(github.pulls) == idle_engine.tasks.get(task.id).pr_number == 1
