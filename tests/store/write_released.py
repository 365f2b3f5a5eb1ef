"""Adds this version's database to `released/`: `scripts/test tests/store/write_released.py`.

Run it when a release has a new migration. What is already there is never written again.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from agentcal_desktop.services.features.forges.inputs import ForgeInput
from tests.support.agents import SCRIPTED, add_project, add_task, scripted_agent
from tests.support.chat_service import add_channel, chat_service
from tests.support.github import TOKEN, GitHub
from tests.support.memory import amend, propose, remember
from tests.support.repos import git, make_repo
from tests.support.schedules import add_schedule
from tests.support.swarms import Swarm
from tests.support.waiting import reaches, until

RELEASED = Path(__file__).with_name("released")
_LISTS = ("projects", "agents", "tasks", "inbox", "schedules", "sources", "forges", "notifications/channels")
_OF_A_TASK = ("runs", "messages", "events", "reviews")


@pytest.fixture
def tmp_path():
    """A name that says nothing of this computer, as the database keeps it."""
    folder = Path("/tmp/agentcal-released")
    folder.mkdir()
    yield folder
    shutil.rmtree(folder)


async def test_write(engine, api, repo, tmp_path, monkeypatch, configure):
    configure(max_concurrent_agents=5, daily_max_cost_usd=20.0)
    author = scripted_agent(engine, command=["python3", *SCRIPTED[1:]])
    verdict = {"verdict": "approved", "findings": [{"file": "a.txt", "line": 1, "message": "A nit"}]}
    judge = scripted_agent(engine, name="Judge", command=["echo", json.dumps(verdict)])
    project = await add_project(engine, repo, reviewers=[judge.id], check_command="true")
    remember(engine, "Keep commits small.")

    async def done(code, title, status="completed", **fields):
        return await reaches(engine, add_task(engine, code, title, agent_id=author.id, **fields), status)

    first = await done("write('a.txt', later); print('Done')", "修复登录 “timeout”", priority="high")
    engine.tasks.revise(first.id, "Once more.")
    await reaches(engine, first, "completed")
    amend(engine, engine.memory.find("task")[0][0], text="An edited summary.")
    engine.tasks.archive((await done("sys.exit(1)", "Archived", "failed", max_retries=0)).id)
    await done("sys.exit(1)", "Failed", "failed", max_retries=0)
    held = add_task(engine, "", "Held", hold=True, depends_on=[first.id], estimated_duration_min=45)
    propose(engine, held, "Indent with tabs.")

    stages = [{"name": "One", "prompt": "\n# end", "gate": "human"}, {"name": "Two", "prompt": "\n# end"}]
    await api("POST", "/pipelines", {"title": "At a gate", "agent_id": author.id, "stages": stages})
    await until(lambda: any(item.kind == "gate" for item in engine.inbox.open_items()))
    schedule = await add_schedule(engine, agent_id=author.id, timezone="Asia/Shanghai", description="# end")
    await reaches(engine, engine.schedules.run_now(schedule.id), "completed")

    github = await GitHub(tmp_path / "github").start()
    hosted = make_repo(tmp_path / "hosted")
    git(hosted, "push", "-q", str(github.bare), "main")
    git(hosted, "remote", "add", "origin", github.remote_url)
    engine.forges.create(ForgeInput.parse({"api_url": github.url, "token": TOKEN}))
    hosted = await add_project(engine, hosted, delivery="pull_request")
    await done("write('b.txt')", "Under review", "pr_open", project_id=hosted.id)

    swarm = Swarm(make_repo(tmp_path / "swarm"))
    swarm.write({"id": "one", "description": "From a swarm", "status": "done", "agent": "codex"})
    await swarm.add_to(engine)
    await api("POST", "/system/sync")

    (notes := tmp_path / "notes").mkdir()
    (notes / "monday.md").write_text("Fix the login.")
    configure(paused=True)
    source = {"kind": "notes", "folder": str(notes), "interval_min": None, "project_id": project.id}
    await engine.sources.scan((await api("POST", "/sources", source))["id"])

    async with chat_service(monkeypatch) as chat:
        chat.script += [(429, {}, {"Retry-After": "3600"})]
        await add_channel(engine, chat.webhook, events=["inbox:created"])
        propose(engine, held, "Write in plain words.")
        await until(lambda: chat.refused)
        await github.stop()
        await engine.background.stop()
    await keep(engine, api)


async def keep(engine, api):
    paths = [f"/{name}" for name in (*_LISTS, "system/config", "memory")]
    paths += [f"/tasks/{task['id']}/{part}" for task in await api("GET", "/tasks") for part in _OF_A_TASK]
    paths += [f"/schedules/{one['id']}/firings" for one in await api("GET", "/schedules")]
    replies = {path: await api("GET", path) for path in paths}
    with closing(sqlite3.connect(engine.home.database)) as database:
        (revision,) = database.execute("SELECT version_num FROM alembic_version").fetchone()
        (kept := RELEASED / revision).mkdir()
        database.execute("VACUUM INTO ?", [str(kept / engine.home.database.name)])
    engine.secrets.put("api", {"token": "a-sample-token"})
    shutil.copyfile(engine.home.root / "secrets.json", kept / "secrets.json")
    (kept / "replies.json").write_text(json.dumps(replies, ensure_ascii=False, indent=1) + "\n", "utf-8")
