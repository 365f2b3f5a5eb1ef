import asyncio
import socket
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.sandbox import Need, NeedKind
from agentcal_desktop.services.backend.backend import Backend
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.support.inputs import EditsInput
from tests.support.contests import add_contest, awaits
from tests.support.previews import ended, fetched, printed, processes_in, server, serving
from tests.support.repos import git
from tests.support.waiting import reaches, until


async def run(bench, task):
    await bench.engine.previews.run_task(task.id)
    return await serving(bench.engine, task.id)


async def test_two_tasks_serve_their_own_work_on_loopback_and_stop_whole(engine, bench):
    await bench.change(run_command=f"setsid sleep 600 & {server(port='$PORT')}; true")
    tasks = [await bench.done(f"echo {word} > word.txt") for word in ("one", "two")]
    first, again = await asyncio.gather(*(engine.previews.run_task(tasks[0].id) for _ in range(2)))
    previews = [await run(bench, task) for task in tasks]

    assert first.id == again.id == previews[0].id and previews[0].confined
    assert [await fetched(one.address, "word.txt") for one in previews] == ["one\n", "two\n"]
    port = urlsplit(previews[0].address).port
    listeners = [one for one in psutil.net_connections() if one.status == "LISTEN" and one.laddr.port == port]
    assert listeners and {one.laddr.ip for one in listeners} <= {"127.0.0.1", "::1"}

    assert (await engine.previews.stop(tasks[0].id)).state == "stopped"
    assert {"ready", "shutting down"} <= set(printed(engine, tasks[0].id))
    assert not processes_in(tasks[0].worktree_path)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    assert await fetched(previews[1].address, "word.txt") == "two\n"


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


async def test_a_server_on_a_port_of_its_own_choosing_is_found_and_forwarded(engine, bench):
    announce = "echo 'Local: http://localhost:5173/docs/?token=1'"
    await bench.change(run_command=f"{announce}; {server('::1' if has_ipv6() else '127.0.0.1', 5173)}")
    address = urlsplit((await run(bench, await bench.done("mkdir docs; echo hi > docs/index.html"))).address)

    assert address.port != 5173 and (address.path, address.query) == ("/docs/", "token=1")
    assert await fetched(address.geturl()) == "hi\n"


async def test_a_connection_stays_open_both_ways_as_a_websocket_needs(engine, bench):
    code = (
        "import os, socket; c = socket.create_server(('0.0.0.0', int(os.environ['PORT']))).accept()[0];"
        "c.sendall(b'hello'); [c.sendall(data.upper()) for data in iter(lambda: c.recv(99), b'')]"
    )
    await bench.change(run_command=["python3", "-S", "-c", code])
    task = await bench.done("touch a")
    reader, writer = await asyncio.open_connection(
        "127.0.0.1", urlsplit((await run(bench, task)).address).port
    )
    assert await reader.readexactly(5) == b"hello"
    for word in (b"one", b"two"):
        writer.write(word)
        assert await reader.readexactly(3) == word.upper()
    writer.close()
    assert (await ended(engine, task.id)).state == "ended"


async def test_an_unconfined_app_is_reached_where_it_listens(engine, bench):
    await bench.change(sandbox={"enabled": False}, run_command=server(port=0))
    preview = await run(bench, await bench.done("echo hi > a.txt"))
    assert not preview.confined and await fetched(preview.address, "a.txt") == "hi\n"


async def test_a_command_that_fails_says_so_with_what_the_sandbox_refused(engine, bench, tmp_path):
    (hidden := tmp_path / "data.txt").write_text("private")
    task = await bench.done("touch a")
    await bench.change(run_command=None)
    with pytest.raises(Conflict, match="no run command"):
        await engine.previews.run_task(task.id)

    await bench.change(run_command=f"cat {hidden}")
    await engine.previews.run_task(task.id)
    preview = await ended(engine, task.id)
    assert (preview.state, preview.problem) == ("failed", "Exited with code 1.")
    assert preview.blocked == [Need(NeedKind.FOLDER, f"{hidden}:ro")]
    assert "private" not in printed(engine, task.id)


async def test_what_the_app_writes_is_never_committed_nor_lost(engine, bench):
    await bench.change(run_command="echo visit > visits.db; echo app >> README.md")
    task = await bench.done("touch a", "git add -A; touch b; git add b; git commit -qm More")
    await engine.previews.run_task(task.id)
    await ended(engine, task.id)
    assert (await engine.previews.edits(task.id)).while_running == ["README.md", "visits.db"]
    assert set(await bench.shown(task)) == {"a"}

    await bench.revised(task)
    assert set(await bench.shown(task)) == {"a", "b"}
    assert await bench.left_out(task) == {"README.md": "run", "visits.db": "run"}
    await bench.merge(task)
    await until(lambda: not Path(task.worktree_path).exists())
    assert bench.history() == {"a", "b"} and "app" not in (bench.repo / "README.md").read_text()
    assert (await bench.kept(task, "visits.db")).read_text() == "visit\n"


async def test_the_persons_edits_are_shown_and_can_be_committed(engine, bench):
    await bench.change(run_command="touch app.log hot.txt")
    task = await bench.done("touch a")
    await engine.previews.run_task(task.id)
    await ended(engine, task.id)
    folder = Path(task.worktree_path)
    (folder / "a").write_text("by hand")
    edits = await engine.previews.edits(task.id)
    assert (edits.files, edits.while_running, edits.can_commit) == (["a"], ["app.log", "hot.txt"], True)

    left = await engine.previews.commit_edits(
        task.id, EditsInput.parse({"message": "Mine", "also": ["hot.txt"]})
    )
    assert (left.files, left.while_running) == ([], ["app.log"])
    assert git(bench.repo, "log", "-1", "--format=%s", task.branch).strip() == "Mine"
    (folder / "c").touch()
    git(folder, "add", "c")
    git(folder, "commit", "-m", "In a shell")
    assert (await engine.previews.edits(task.id)).commits == 1
    await bench.merge(task)
    assert bench.files() == {"a", "c", "hot.txt"}


@pytest.mark.parametrize("action", ["merge", "discard", "delete", "revise"])
async def test_the_app_stops_before_its_folder_is_used_or_removed(engine, bench, action):
    alive = bench.signals / "alive"
    await bench.change(
        run_command=f"touch {alive}; {server()}; rm {alive}",
        teardown_command=f"test ! -e {alive} && touch {alive}.gone",
    )
    task = await bench.done("touch a", f"test ! -e {alive}")
    await run(bench, task)
    if action == "revise":
        await bench.revised(task)
    else:
        await {
            "merge": engine.changes.merge,
            "discard": engine.discards.discard,
            "delete": engine.tasks.delete,
        }[action](task.id)
        await until(lambda: not Path(task.worktree_path).exists())
        assert (bench.signals / "alive.gone").exists()
    assert not engine.previews.live() and not processes_in(task.worktree_path)


async def test_a_pipeline_and_a_folder_that_was_removed_are_set_up_first(engine, bench):
    await bench.change(
        setup_command="git config tool.hooks on; echo made > built.txt", run_command="cat built.txt"
    )
    pipeline = bench.pipeline("write('a')")
    await bench.lands_as(pipeline, "ready")
    for set_ups in (1, 0):
        await engine.previews.run_task(pipeline.id)
        assert (await ended(engine, pipeline.id)).state == "ended"
        assert len(printed(engine, pipeline.id)) == 2 + set_ups and printed(engine, pipeline.id)[-1] == "made"
    edits = await engine.previews.edits(pipeline.id)
    assert edits.can_commit and not edits.files

    task = await bench.done("touch b", "test -e built.txt")
    await engine.discards.discard(task.id)
    await engine.discards.bring_back(task.id)
    await bench.change(setup_command="exit 3")
    await engine.previews.run_task(task.id)
    assert (await ended(engine, task.id)).problem == "The set-up command failed. Exited with code 3."
    await bench.change(setup_command="touch built.txt")
    await bench.revised(task)
    assert set(await bench.shown(task)) == {"b"}


async def test_the_ready_tasks_run_merged_together_and_are_torn_down(engine, bench):
    with pytest.raises(Conflict, match="is ready to merge"):
        await engine.previews.run_ready(bench.project.id)
    first, second, clash = [
        await bench.done(code, title=code) for code in ("echo 1 > a", "echo 2 > b", "echo 3 > a")
    ]
    await bench.lands_as(clash, "conflict")
    await bench.change(setup_command="cat a b > both", teardown_command=f"cp both {bench.signals}; exit 4")
    base = git(bench.repo, "rev-parse", "main")

    await engine.previews.run_ready(bench.project.id)
    preview = await serving(engine, bench.project.id)
    assert [task.id for task in preview.tasks] == [first.id, second.id]
    assert await fetched(preview.address, "both") == "1\n2\n"
    stopped = await engine.previews.stop(bench.project.id)
    assert (stopped.state, stopped.problem) == ("stopped", "The teardown command exited with code 4.")
    assert (bench.signals / "both").exists() and git(bench.repo, "rev-parse", "main") == base


async def test_quitting_ends_the_app_and_the_next_start_settles_its_files(engine, home, bench):
    await bench.change(run_command=f"touch visits.db; {server()}")
    task = await bench.done("touch a")
    await run(bench, task)
    await engine.stop()
    assert not processes_in(task.worktree_path)

    await (again := Engine(home)).start()
    try:
        await until(lambda: not any(home.previews.iterdir()))
        edits = await again.previews.edits(task.id)
        assert (edits.files, edits.while_running) == ([], ["visits.db"])
    finally:
        await again.stop()


async def test_over_http_it_needs_the_token(api, engine, bench):
    task = await bench.done("echo hi > $AGENTCAL_EVIDENCE/report.md; touch a")
    path = f"/tasks/{task.id}/preview"
    for method, one in (("POST", path), ("GET", path), ("POST", f"/tasks/{task.id}/editor")):
        await api(method, one, token=False, expect=401)
    await api("PUT", "/system/config", {"editor_command": "x"}, token=False, expect=401)
    await api("GET", path, expect=404)
    await api("POST", path, expect=202)
    address = (await serving(engine, task.id)).address
    assert [one["address"] for one in await api("GET", "/previews")] == [address]
    await api("DELETE", path, expect=204)
    assert (await api("GET", path))["state"] == "stopped"
    output = await api("GET", f"{path}/output")
    assert (
        "ready" in output["lines"]
        and not (await api("GET", f"{path}/output?after={output['next']}"))["lines"]
    )
    (report,) = await api("GET", f"/tasks/{task.id}/evidence")
    assert await api("GET", f"/tasks/{task.id}/evidence/{report['id']}") == "hi\n"


async def test_a_rewind_stops_the_app_and_its_files_stay_out_until_taken_in(engine, bench):
    await bench.change(run_command=f"echo visit > visits.db; {server()}")
    task = await bench.revised(await bench.done("touch a", "touch b"))
    await run(bench, task)
    backend = Backend(engine)
    earlier, later = (one.run_number for one in (await backend.tasks.checkpoints(task.id))[-2:])
    for number, files in ((earlier, {"a"}), (later, {"a", "b"})):
        await backend.tasks.rewind(task.id, number, None)
        assert not engine.previews.live()
        await bench.lands_as(task, "ready")
        assert set(await bench.shown(task)) == files

    assert await bench.left_out(task) == {"visits.db": "run"}
    await backend.changes.take_in_files(task.id, ["visits.db"])
    await bench.lands_as(task, "ready")
    assert set(await bench.shown(task)) == {"a", "b", "visits.db"}


async def test_committed_edits_are_checked_and_are_not_held_against_the_agent(engine, bench):
    await bench.change(check_command="test ! -e broken")
    task = await bench.done("touch a")
    Path(task.worktree_path, "broken").touch()
    await engine.previews.commit_edits(task.id, EditsInput())
    await until(lambda: bench.now(task).checks_passed is False)
    assert bench.now(task).status == "completed" and not engine.tasks.messages(task.id)


async def test_a_contests_app_waits_for_that_of_the_picked_attempt_to_go(engine, bench):
    await bench.change(run_command="trap '' TERM; echo up; date +%N > state; while :; do sleep 1; done")
    contest = add_contest(engine, "touch a", "touch b")
    attempt = (await awaits(engine, contest))[0]
    await engine.previews.run_task(attempt.id)
    await until(lambda: "up" in printed(engine, attempt.id))
    await engine.contests.pick(contest.id, attempt.id)
    await reaches(engine, contest, "completed")

    await engine.previews.run_task(contest.id)
    assert not [one for one in engine.previews.live() if one.task_id == attempt.id]
    await until(lambda: "up" in printed(engine, contest.id))
    assert (await engine.previews.edits(contest.id)).while_running == ["state"]
