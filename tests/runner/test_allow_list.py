import pytest

from agentcal_desktop.runner.drivers.allow_list import is_allowed, likeness
from agentcal_desktop.runner.drivers.permissions import only_reads

CHECK = ["npm run lint && npm test"]


@pytest.mark.parametrize(
    "command",
    [
        "git status",
        "git --no-pager diff HEAD~1 -- 'a b.txt' 2>&1",
        "git add -A && git commit -m 'Fix <this>; and that'",
        "git commit -m \"$(cat <<'EOF'\nCosts $5\n\nA `body`.\nEOF\n)\"",
        "git add .\ngit commit -m x",
        "npm test -- one.test.js",
        "npm run lint && npm test",
    ],
)
def test_allowed(command):
    assert is_allowed(command, CHECK)


@pytest.mark.parametrize(
    "command",
    [
        "",
        "git push",
        "git -c core.pager=less log",
        "git diff --output=../file",
        "git rebase -x make main",
        "git status; make",
        "git status\nmake",
        "git status & make",
        "git status # it's\nmake # it's",
        "git log > file",
        "git log | sh",
        'git commit -m "$(date)"',
        "git commit -m `date`",
        "git commit -m 'unclosed",
        "A=1 git status",
        "npm testing",
        "npm run deploy",
    ],
)
def test_not_allowed(command):
    assert not is_allowed(command, CHECK)


def test_a_read_only_run_may_only_look():
    commands = ["git diff main", "git commit -m x", "npm test"]
    assert [is_allowed(command, CHECK, read_only=True) for command in commands] == [True, False, False]


def test_only_a_plain_subcommand_stands_for_its_like():
    assert likeness("npm install left-pad") == "npm install"
    for command in ("npm install a && make", "python -c pass", "rm build", "git -C .. push", "uv run a.py"):
        assert likeness(command) == command


def test_reading_is_routine_only_inside_the_worktree(runner, work):
    spec = runner().spec
    (work / "link").symlink_to(work.parent)
    for command in ("cat a.txt", "rg -n 'one|two' src | head -5", "sed -n '1,80p' a.py", f"ls {work}"):
        assert only_reads(spec, command)
    for command in (
        "cat ../a",
        "cat ~/a",
        "cat link/a",
        "cat a > b",
        "sed -n 1p -i a",
        "rg --pre=make a",
        "rm a",
    ):
        assert not only_reads(spec, command)
