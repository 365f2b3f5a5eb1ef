"""A full disk, and folders and files that go or are damaged: each is explained, and work goes on."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.agents import add_project
from tests.support.faults import held_task, new_task, outcomes, start_listening
from tests.support.repos import commit_file, git
from tests.support.served import AGENTCAL
from tests.support.waiting import log_text, logs, reaches, until

_MOUNT, _UNMOUNT = shutil.which("mount") or "mount", shutil.which("umount")
GARBAGE = pytest.mark.parametrize("garbage", [b"\0\xff{half", b"[]"], ids=["bytes", "other JSON"])


class Disk:
    def __init__(self, root):
        self._filler = root / "filler"

    def fill(self, leaving=0):
        with self._filler.open("ab", buffering=0) as file:
            with suppress(OSError):
                while file.write(bytes(1 << 16)):
                    pass
            file.truncate(self._filler.stat().st_size - leaving)

    def free(self):
        self._filler.unlink()


@pytest.fixture
def disk(home):
    """Puts the home on a small disk of its own. Ask for it before the engine."""
    home.create()
    try:
        subprocess.run([_MOUNT, "-t", "tmpfs", "-o", "size=16m", "tmpfs", home.root], check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("A full disk is not tested: this account may not mount a tmpfs.")
    yield Disk(home.root)
    subprocess.run([_UNMOUNT, "--lazy", home.root], check=True)


@pytest.fixture
async def problems(idle_engine, monkeypatch):
    return await start_listening(idle_engine, monkeypatch)


@pytest.fixture
def engine(idle_engine, problems):
    return idle_engine


@pytest.fixture
def gate(tmp_path):
    return tmp_path / "go"


def has_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


async def test_a_disk_that_fills_mid_run_refuses_writes_and_loses_no_result(
    disk, engine, problems, api, gate, tmp_path
):
    task = await held_task(engine, gate, f"print('x' * 9000); print('last words'); write('{tmp_path}/over')")
    disk.fill()
    gate.touch()
    await until((tmp_path / "over").exists)
    for _ in range(3):
        refusal = await api("POST", "/tasks", {"title": "Refused", "description": "x" * 200_000}, expect=503)
    assert "the disk is full" in refusal["error"]
    assert len(problems) == 1 and "Free some space" in problems[0]
    assert [one["status"] for one in await api("GET", "/tasks")] == ["running"]
    disk.free()
    await reaches(engine, task, "completed")
    assert outcomes(engine, task) == ["succeeded"] and "last words" in log_text(engine, task)


async def test_a_worktree_that_does_not_fit_waits_for_room(disk, engine, problems, repo):
    commit_file(repo, "large", "x" * (6 << 20))
    await add_project(engine, repo)
    disk.fill(leaving=3 << 20)
    task = new_task(engine, "write('new')")
    assert "the disk is full" in (await until(lambda: problems))[0]
    disk.free()
    task = await reaches(engine, task, "completed")
    assert task.retry_count == 0 and {"large", "new"} < set(git(repo, "ls-tree", "-r", task.branch).split())


async def test_a_runner_that_finds_the_disk_full_is_launched_again(disk, engine, problems, monkeypatch):
    write_spec = RunFolder.write_spec

    def write_and_fill(folder, spec):
        monkeypatch.setattr(RunFolder, "write_spec", write_spec)
        write_spec(folder, spec)
        disk.fill()

    monkeypatch.setattr(RunFolder, "write_spec", write_and_fill)
    task = new_task(engine)
    assert "the disk is full" in (await until(lambda: problems))[0]
    disk.free()
    await reaches(engine, task, "completed")
    assert outcomes(engine, task) == ["succeeded"]


def test_starting_on_a_full_disk_is_explained(disk, home):
    disk.fill(leaving=16 << 10)
    command = [*AGENTCAL, "--home", home.root, "serve", "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert done.returncode == 1 and "the disk" in done.stderr and "Traceback" not in done.stderr


async def test_a_worktree_deleted_between_runs_is_made_again_from_its_branch(engine, repo):
    await add_project(engine, repo)
    task = new_task(engine, "assert os.path.exists('kept') == ('Again' in later); write('kept')")
    shutil.rmtree((await reaches(engine, task, "completed")).worktree_path)
    await reaches(engine, engine.tasks.revise(task.id, "Again"), "completed")
    assert "has been made again from its branch" in log_text(engine, task)


@pytest.mark.parametrize("then", ["pass", "write('new')"], ids=["agent succeeds", "agent fails"])
async def test_a_worktree_deleted_mid_run_is_named_and_a_retry_makes_it_again(engine, repo, gate, then):
    await add_project(engine, repo)
    task = await held_task(engine, gate, then)
    shutil.rmtree(task.worktree_path)
    gate.touch()
    error = (await reaches(engine, task, "failed")).error
    assert f"{task.worktree_path} is gone" in error and "Retry" in error
    await reaches(engine, engine.tasks.retry(task.id), "completed")


@pytest.mark.parametrize(
    ("then", "runs"),
    [("pass", ["succeeded"]), ("subprocess.run(['git', 'status'], check=True)", ["failed", "succeeded"])],
    ids=["agent succeeds", "agent needs git"],
)
async def test_tasks_wait_for_a_repository_that_moved_mid_run(engine, repo, gate, then, runs):
    project = await add_project(engine, repo)
    running = await held_task(engine, gate, f"write('work'); {then}")
    moved = repo.rename(repo.with_name("moved"))
    later = new_task(engine)
    gate.touch()
    for task in (running, later):
        waiting = await until(lambda task=task: engine.tasks.get(task.id).waiting)
        assert f"The repository is not at {repo}" in waiting.detail
    await engine.projects.update(project.id, ProjectInput.parse({"path": str(moved)}))
    await reaches(engine, later, "completed")
    running = await reaches(engine, running, "completed")
    assert (outcomes(engine, running), running.retry_count) == (runs, 0)
    assert "work" in git(moved, "ls-tree", "--name-only", running.branch)


@GARBAGE
async def test_a_damaged_spec_costs_one_retry(engine, monkeypatch, garbage):
    write_spec = RunFolder.write_spec

    def write_badly(folder, spec):
        monkeypatch.setattr(RunFolder, "write_spec", write_spec)
        write_spec(folder, spec)
        (folder.path / "spec.json").write_bytes(garbage)

    monkeypatch.setattr(RunFolder, "write_spec", write_badly)
    task = await reaches(engine, new_task(engine), "completed")
    assert outcomes(engine, task) == ["lost", "succeeded"]
    assert "spec.json cannot be read" in engine.tasks.runs(task.id)[0].error


@pytest.mark.parametrize("garbage", [b"\0", b'{"pid": 1, "usage": {}, "memory_mb": "much"}'])
async def test_a_damaged_state_does_not_disturb_the_run(engine, problems, gate, garbage):
    task = await held_task(engine, gate)

    def damage():  # the runner may write it anew
        (engine.logs.folder(task.id, 1).path / "state.json").write_bytes(garbage)
        return "state.json is damaged" in log_text(engine, task)

    await until(damage)
    gate.touch()
    await reaches(engine, task, "completed")
    assert outcomes(engine, task) == ["succeeded"] and not problems


@pytest.mark.parametrize("garbage", [b"", b'{"outcome": "succeeded", "ended_at": "soon", "fault": null}'])
async def test_a_damaged_result_costs_one_retry(engine, home, gate, garbage):
    task, folder = (task := await held_task(engine, gate)), engine.logs.folder(task.id, 1)
    await engine.stop()
    gate.touch()
    await until(folder.has_result)
    (folder.path / "result.json").write_bytes(garbage)
    await (engine := Engine(home)).start()
    try:
        await reaches(engine, task, "completed")
        assert outcomes(engine, task) == ["lost", "succeeded"]
        assert "result.json is damaged" in engine.tasks.runs(task.id)[0].error
    finally:
        await engine.stop()


@GARBAGE
async def test_a_damaged_log_loses_only_the_lines_that_were_hit(engine, gate, garbage):
    task = await held_task(engine, gate)
    Path(task.log_path).write_bytes(garbage + b"\n")
    await logs(engine, task, "This line of the log is damaged")
    gate.touch()
    await reaches(engine, task, "completed")
    assert "done" in log_text(engine, task)


async def test_damaged_commands_are_passed_over_and_later_ones_are_heeded(engine, gate):
    task = await held_task(engine, gate)
    commands = engine.logs.folder(task.id, 1).commands_path
    commands.write_bytes(b'\0\xff\n7\n[]\n{"kind": "steer"}\n' + b"x" * 500 + b"\n")
    await until(lambda: log_text(engine, task).count("damaged line of commands.jsonl") == 5)
    commands.write_bytes(b"")
    await engine.tasks.kill(task.id)
    assert engine.tasks.runs(task.id)[0].error == "Stopped on request."


async def test_deleting_a_live_runs_folder_never_gives_its_task_two_agents(engine, home, gate):
    task = await held_task(engine, gate)
    [first] = psutil.Process(engine.logs.folder(task.id, 1).read_state().pid).children()
    await engine.stop()
    shutil.rmtree(home.task_folder(task.id))
    await (engine := Engine(home)).start()
    try:
        await until(lambda: engine.logs.folder(task.id, 2).has_spec())
        assert has_gone(first) and "files were deleted" in engine.tasks.runs(task.id)[0].error
        gate.touch()
        await reaches(engine, task, "completed")
    finally:
        await engine.stop()
