import asyncio
import json
import shutil
from datetime import UTC, datetime

import pytest

from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.registry import parse_registry
from agentcal_desktop.services.features.swarm import swarm as following
from agentcal_desktop.services.features.swarm.merging import LEFT
from agentcal_desktop.services.features.swarm.publishing import publish
from agentcal_desktop.services.support.inputs import ConfigInput, ProjectInput, TaskInput
from tests.support.repos import git, make_repo
from tests.support.swarms import SAMPLES
from tests.support.waiting import log_text, logs, reaches, until

EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())


def tasks(engine):
    return {task.external_id or task.title: task for task in engine.tasks.matching(TaskQuery())}


@pytest.fixture
def take(engine, swarm, project):
    """Writes the registry, syncs, and gives the tasks by their ids there."""

    async def take(*records):
        swarm.write(*records)
        assert not (await engine.swarms.sync()).errors
        return tasks(engine)

    return take


@pytest.mark.parametrize("name", EXPECTED)
async def test_each_sample_gives_its_tasks_once(idle_engine, swarm, name):
    engine, events = idle_engine, []
    shutil.copy(SAMPLES / name, swarm.registry)
    await swarm.add_to(engine)
    engine.subscribe(events.extend)
    report, found = await engine.swarms.sync(), tasks(engine)
    assert (report.scanned, report.created, report.errors) == (len(found), len(EXPECTED[name]), [])
    for expected in EXPECTED[name]:
        task = found[expected["external_id"] or expected["title"]]
        started = expected["started_at"] and datetime.fromisoformat(expected["started_at"])
        assert {key: getattr(task, key) for key in expected} == expected | {"started_at": started}
        assert (task.hold, task.unseen) == (task.status == "queued", False)
        assert len(engine.tasks.runs(task.id)) == (task.status != "queued")
    assert not {"task:completed", "task:failed"} & {event.event for event in events}

    swarm.registry.write_text(json.dumps(json.loads(swarm.registry.read_bytes())), encoding="utf-8-sig")
    log = engine.home.database.with_name("agentcal.db-wal")
    written = log.read_bytes()
    report = await engine.swarms.sync()
    assert (report.created, report.updated, log.read_bytes() == written) == (0, 0, True)


async def test_a_change_is_noticed_without_being_asked_and_starts_nothing(engine, swarm, project, api):
    shutil.copy(SAMPLES / "depends-on-string.json", swarm.registry)
    await until(lambda: len(found := tasks(engine)) == 2 and found["route-code"].depends_on)
    await engine.swarms.sync()
    assert await api("POST", "/system/sync", token=False) == {
        "scanned": 2,
        "created": 0,
        "updated": 0,
        "errors": [],
    }
    found = tasks(engine)
    assert found["route-code"].depends_on == [found["route-plan"].id]
    assert {task.waiting.reason for task in found.values()} == {"held"}
    assert not swarm.calls("spawn-agent.sh")


async def test_a_task_follows_its_record_through_the_swarms_own_retries(engine, swarm, take):
    events = []
    engine.subscribe(events.extend)
    for said, status in [
        ("running", "running"),
        ("dead", "failed"),
        ("pending", "queued"),
        ("restarting", "running"),
    ]:
        task = (await take({"id": "a", "status": said}))["a"]
        assert (task.status, task.external_status, task.hold) == (status, said, status == "queued")
    checks = {"ciPassed": True, "geminiReviewPassed": True}
    task = (
        await take(
            {"id": "a", "status": "ready", "prUrl": "https://git.example.test/a/b/pull/5", "checks": checks}
        )
    )["a"]
    assert (task.status, task.pr_number, task.ci_status, task.slot) == ("pr_open", 5, "passing", None)
    assert task.reviews == {"codex": "pending", "gemini": "approved", "claude": "pending"}
    task = (await take({"id": "a", "status": "merged"}))["a"]
    assert (task.status, task.pr_number, task.unseen) == ("completed", 5, True)
    task = (await take({"id": "a", "status": "cleaned"}))["a"]
    assert (task.status, task.outcome) == ("archived", "completed")
    assert [run.outcome for run in engine.tasks.runs(task.id)] == ["failed", "succeeded"]
    assert [event.event for event in events].count("task:completed") == 1
    assert engine.stats.summary(30, None).totals.completed_tasks == 1
    assert not swarm.calls("spawn-agent.sh")


async def test_a_task_that_the_swarm_killed_by_itself_is_stopped_and_is_news(take):
    await take({"id": "a", "description": "Work", "status": "running"})
    task = (await take({"id": "a", "description": "Work", "status": "killed"}))["a"]
    assert (task.status, task.end_reason, task.unseen) == ("failed", "stopped", True)


async def test_edits_archiving_and_deletion_are_not_undone(engine, take):
    found = await take(*({"id": name, "title": "Old", "status": "pr-open"} for name in "abcd"))
    engine.tasks.update(found["a"].id, TaskInput.parse({"title": "Mine", "priority": "low"}))
    engine.tasks.archive(found["b"].id)
    await engine.tasks.delete(found["c"].id)
    await take()
    for said in ("running", "merged"):
        found = await take(
            *({"id": name, "title": "New", "priority": "high", "status": said} for name in "abcd")
        )
        assert (found["a"].title, found["a"].priority, found["d"].title) == ("Mine", "low", "New")
        assert (found["b"].status, "c" in found) == ("archived", False)
    assert (found["a"].status, found["b"].outcome) == ("completed", "completed")


async def test_a_task_that_leaves_keeps_its_history_and_frees_its_slot(engine, swarm, take):
    engine.settings.update(
        ConfigInput.parse({"max_concurrent_agents": 1, "min_free_memory_mb": 0, "agent_memory_mb": 0})
    )
    running = {"id": "a", "status": "running"}
    await take(running, {"id": "b", "status": "done"})
    mine = engine.tasks.create(TaskInput.parse({"title": "Mine"}))
    assert mine.waiting.reason == "slots"
    found = await take()
    assert (found["a"].status, found["a"].error, found["b"].status) == ("failed", LEFT, "completed")
    await reaches(engine, mine, "running")
    await engine.tasks.acted_on(mine.id)
    found = await take(running, *swarm.records())
    assert (found["a"].status, len(found)) == ("running", 3)


async def test_an_invalid_file_changes_nothing_and_is_reported_if_it_stays(
    engine, swarm, project, take, monkeypatch
):
    monkeypatch.setattr(following, "TOLERATED_SECONDS", 0.2)
    before = await take({"id": "a", "status": "running"})
    swarm.registry.unlink()
    assert "No such file" in (await engine.swarms.sync()).errors[0]
    swarm.registry.write_text('[{"id": "a", "stat')
    assert "not valid JSON" in (await engine.swarms.sync()).errors[0]
    (notice,) = await until(engine.inbox.open_items)
    assert str(swarm.registry) in notice.text
    assert "line 1" in engine.swarms.state(project.id).errors[0]
    assert tasks(engine) == before
    swarm.write({"id": "a", "status": "done"}, "junk")
    await until(lambda: not engine.inbox.open_items())
    assert tasks(engine)["a"].status == "completed"
    assert "Record 2" in engine.swarms.state(project.id).errors[0]


async def test_projects_that_share_a_swarm_each_get_their_own_tasks(engine, swarm, project, take, tmp_path):
    given = {"path": str(make_repo(tmp_path / "shop")), "swarm_dir": str(swarm.folder)}
    shop = await engine.projects.create(ProjectInput.parse(given))
    await take({"id": "a", "repo": "/elsewhere/shop"}, {"id": "b"})
    found = engine.tasks.matching(TaskQuery())
    assert sorted((task.external_id, task.project_id) for task in found) == [
        ("a", shop.id),
        ("b", project.id),
    ]


async def test_turning_the_swarm_off_frees_the_slots(engine, project, take):
    task = (await take({"id": "a", "status": "running"}))["a"]
    await engine.projects.update(project.id, ProjectInput.parse({"swarm_dir": None}))
    await reaches(engine, task, "failed")
    await engine.projects.update(project.id, ProjectInput.parse({"swarm_dir": ".openclaw"}))
    await until(lambda: tasks(engine)["a"].status == "running")


async def test_a_long_registry_is_written_in_small_steps(idle_engine, swarm):
    swarm.write(*({"id": n, "status": "done", "startedAt": 1773133200 + 60 * n} for n in range(1, 401)))
    await swarm.add_to(idle_engine)
    commits = []
    idle_engine.subscribe(lambda events: commits.append(len(events)))
    first, second = await asyncio.gather(idle_engine.swarms.sync(), idle_engine.swarms.sync())
    assert (first.created, second.created, sum(commits)) == (400, 400, 400)
    assert max(commits) <= 200


async def test_the_log_file_is_followed_without_escape_codes_and_within_bounds(engine, swarm, take):
    file = swarm.repo / "a.log"
    file.write_bytes(b"old\n" * 100_000 + b"\x1b[31mred\x1b[0m\x1b[1Cword\r\n10%\r100%\n\xff")
    task = (await take({"id": "a", "status": "running", "logFile": str(file)}))["a"]
    await until(
        lambda: (
            (count := engine.logs.count(task.id))
            and engine.logs.read(task.id, count - 1)[-1].message == "\ufffd"
        )
    )
    assert "bytes are left out" in engine.logs.read(task.id, limit=1)[0].message
    assert [line.message for line in engine.logs.read(task.id, engine.logs.count(task.id) - 3)] == [
        "red word",
        "100%",
        "\ufffd",
    ]


async def test_the_last_words_of_a_task_are_kept_and_the_home_is_never_read(engine, swarm, take):
    (swarm.folder / "logs").mkdir()
    (swarm.folder / "logs" / "b.log").write_text("the end")
    (engine.home.root / "private").write_text("a secret\n")
    found = await take({"id": "a", "log": str(engine.home.root / "private")}, {"id": "b", "status": "done"})
    await logs(engine, found["b"], "the end")
    assert log_text(engine, found["a"]) == ""


async def test_active_tasks_are_published_as_a_registry_when_they_change(engine, take):
    published = engine.home.root / "active-tasks.json"
    record = {"id": "a", "description": "茶", "status": "ci_failed", "pr": 4, "startedAt": 1773133200000}
    task = (await take(record, {"id": "b", "status": "done"}))["a"]
    await until(lambda: published.exists() and json.loads(published.read_bytes()))
    (entry,) = parse_registry(published.read_bytes(), UTC).entries
    assert (entry.key, entry.title, entry.status) == (task.id, "茶", "pr_open")
    assert (entry.pr_number, entry.ci_status, entry.started_at) == (4, "failing", task.started_at)
    await take(record | {"status": "merged"})
    await until(lambda: json.loads(published.read_bytes()) == [])


def test_publishing_writes_only_changes_and_never_over_a_swarms_file(tmp_path):
    path = tmp_path / "active-tasks.json"
    publish(path, [], {})
    written = path.stat().st_ino
    publish(path, [], {})
    assert path.stat().st_ino == written
    path.write_text('[{"id": "theirs"}]')
    publish(path, [], {})
    assert "theirs" in path.read_text()


async def test_the_swarm_of_an_added_repository_is_offered_once(engine, swarm):
    swarm.write({"id": "a", "status": "done"})
    project = await engine.projects.create(ProjectInput.parse({"path": str(swarm.repo)}))
    await engine.projects.update(project.id, ProjectInput.parse({"name": "Renamed"}))
    (offer,) = engine.inbox.open_items()
    assert engine.projects.get(project.id).swarm_dir is None
    engine.inbox.answer(offer.id, "accept")
    await until(lambda: tasks(engine))
    await engine.projects.update(project.id, ProjectInput.parse({"swarm_dir": None}))
    assert not engine.inbox.open_items()


@pytest.mark.parametrize(
    "remote", ["git@github.com:orchard/shop.git", "https://me:token@github.com/orchard/shop"]
)
async def test_a_bare_pull_request_number_gets_its_link_from_the_remote(swarm, take, remote):
    git(swarm.repo, "remote", "add", "origin", remote)
    found = await take({"id": "a", "pr": 7}, {"id": "b", "pr": 8, "repo": "another"})
    assert (found["a"].pr_url, found["b"].pr_url) == ("https://github.com/orchard/shop/pull/7", None)
