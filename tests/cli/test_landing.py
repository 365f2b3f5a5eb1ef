import subprocess

import pytest

from tests.support.agents import script
from tests.support.finished_work import check_command
from tests.support.repos import commit_file, git
from tests.support.waiting import wait


@pytest.fixture
def wrote(cli, running, repo):
    running("POST", "/projects", {"path": str(repo), "name": "Shop", "check_command": check_command()})

    def wrote(name, *options, landing="ready"):
        task = cli.add(f"Write {name}", "-d", script(f"write({name!r}, 'new\\n')"), *options)
        cli("wait", task)
        wait(lambda: cli.json("show", task)["landing"] == landing)
        return task

    return wrote


def test_a_task_is_merged_reverted_and_brought_back(cli, repo, wrote):
    task = wrote("a.txt")
    assert cli("wait", task).stdout == f"{task[:8]} completed: ready, checks passed\n"
    assert "completed: merged" in cli("merge", task, "--method", "squash", "-m", "Add a").stdout
    assert git(repo, "log", "-1", "--format=%s") == "Add a"
    assert "Revert it instead" in cli("discard", task, code=1).stderr
    assert "reverted" in cli("revert", task).stdout and not (repo / "a.txt").exists()
    cli("bring-back", task)
    cli("wait", task)
    cli("merge", task, "--no-wait")
    wait((repo / "a.txt").exists)


def test_a_task_that_fails_with_another_is_named_and_can_be_forced(cli, repo, wrote):
    first, second = wrote("a.txt"), wrote("b.txt", landing="check_failed")
    assert "check_failed  checks passed on its own" in cli("ls").stdout
    assert 'together with "Write a.txt"' in cli("wait", second).stdout
    assert "1 failed" in cli("show", second).stdout
    assert [line.split()[1] for line in cli("queue").stdout.splitlines()[1:]] == ["ready", "check_failed"]
    assert cli("merge", "--all", "-p", "shop").stdout == f"{first[:8]} merged: Write a.txt\n"
    assert "1 failed" in cli("merge", second, code=1).stderr
    cli("merge", second, "--force")
    assert (repo / "b.txt").exists() and "Nothing" in cli("queue").stderr


def test_a_refusal_among_many_exits_1(cli, repo, wrote):
    first, second = wrote("a.txt"), wrote("README.md")
    (repo / "README.md").write_text("mine")
    said = cli("merge", "--all", code=1).stdout
    assert f"{first[:8]} merged" in said and f"{second[:8]} refused" in said and "uncommitted" in said
    git(repo, "checkout", "README.md")
    assert cli.json("merge", "--all", "--no-wait") == {"queued": [second], "refused": []}
    wait(lambda: cli.json("show", second)["landing"] == "merged")


def test_the_diff_names_parents_and_left_out_files_and_applies(cli, repo, wrote):
    commit_file(repo, ".gitignore", "*.csv\n")
    parent = wrote("a.txt")
    child = wrote("c.txt", "--after", parent)
    said = cli("diff", child).stdout
    assert said.startswith('Lands first, from "Write a.txt":\n  added     a.txt  +1 -0\nThis task:\n')
    subprocess.run(["git", "-C", repo, "apply", "--check"], input=said.encode(), check=True)
    assert "diff --git" not in cli("diff", child, "--stat").stdout
    ignored = cli("diff", wrote("out.csv", landing="no_changes")).stdout
    assert "No changes." in ignored and "out.csv (ignored by git, kept at " in ignored

    assert '"Write c.txt" carries its work' in cli("discard", parent).stdout
    assert "(discarded)" in cli("diff", child, "--stat").stdout
    cli("carried", child, "drop")
    cli("merge", child)
    assert (repo / "c.txt").exists() and not (repo / "a.txt").exists()


@pytest.mark.parametrize("words", [(), ("abcd", "--all"), ("abcd", "-p", "shop"), ("--all", "-m", "x")])
def test_merge_takes_one_task_or_all(cli, words):
    cli("merge", *words, code=2)


def test_an_agent_cannot_merge_from_inside_its_run(cli, wrote, monkeypatch):
    task = wrote("a.txt")
    monkeypatch.setenv("AGENTCAL_TASK_ID", task)
    for command in ("merge", "revert", "discard", "bring-back"):
        cli(command, task, code=5)


def test_the_ready_tasks_are_run_together(cli, running, wrote):
    wrote("a.txt")
    (project,) = running("GET", "/projects")
    running("PUT", f"/projects/{project['id']}", {"run_command": "cat a.txt; exit 2"})
    ran = cli("run", "--ready", code=1)
    assert ran.stdout.endswith("new\n") and ran.stderr == "With Write a.txt\nExited with code 2.\n"


def test_a_file_is_dropped_and_a_task_is_rewound(cli, repo, wrote):
    task = wrote("a.txt")
    assert "no_changes" in cli("drop", task, "a.txt").stdout
    assert "a.txt (dropped by you" in cli("diff", task).stdout
    cli("drop", task, "--undo", "a.txt")
    assert "not among" in cli("take-in", task, "b.txt", code=1).stderr
    cli("rewind", task, "--to", "0")
    assert "no_changes" in cli("wait", task).stdout
    assert "abandoned  saved by a rewind, after turn 1" in cli("checkpoints", task).stdout
    cli("rewind", task, "--to", "-1")
    cli("wait", task)
    cli("merge", task)
    assert (repo / "a.txt").exists()
