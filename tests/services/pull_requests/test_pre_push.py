import subprocess
from pathlib import Path

from tests.support.agents import add_task
from tests.support.github import TOKEN
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches

REFUSES_SECRETS = """
read local commit rest
if git log --format= --name-only $commit -- '*.local' | grep .; then echo "Connection refused" >&2; exit 1; fi
"""


def install(path, code):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)


def branches(github):
    return git(github.bare, "branch", "--format=%(refname:short)").split()


async def test_the_hook_gets_what_git_would_give_it_and_no_token(engine, flow, github, repo, tmp_path):
    heard, variables = tmp_path / "heard", tmp_path / "variables"
    install(repo / ".git/hooks/pre-push", f'echo "$@" $(cat) $(pwd -P) >> {heard}; env >> {variables}')
    first = await flow.opened()
    second = await flow.settled(engine.tasks.revise(first.id, "More"))
    ref, folder = f"refs/heads/{first.branch}", Path(first.worktree_path).resolve()
    assert heard.read_text().splitlines() == [
        f"origin {github.remote_url} {ref} {first.head_commit} {ref} {'0' * 40} {folder}",
        f"origin {github.remote_url} {ref} {second.head_commit} {ref} {first.head_commit} {folder}",
    ]
    assert TOKEN not in variables.read_text()


async def test_a_refusal_goes_to_the_agent_and_what_was_refused_is_never_pushed(engine, flow, github, repo):
    install(repo / ".git/hooks/pre-push", REFUSES_SECRETS)
    code = """
        if "pre-push hook refused" in later and ".env.local" in later:
            os.system("git rm -q .env.local && git commit -q --amend --no-edit")
        else:
            write("a.txt"); write(".env.local", "KEY=1")
    """
    task = await flow.opened(code, max_retries=1)
    assert git(github.bare, "log", "--all", "--format=", "--name-only").split() == ["a.txt", "README.md"]
    assert task.retry_count == 1


async def test_a_refusal_that_stands_fails_the_task_though_it_reads_like_an_outage(
    engine, flow, github, repo
):
    install(repo / ".git/hooks/pre-push", f"seq 100000\n{REFUSES_SECRETS}")
    task = await reaches(engine, add_task(engine, 'write(".env.local", "1")', max_retries=1), "failed")
    assert task.error.startswith("The pre-push hook refused") and task.error.endswith("Connection refused")
    (message,) = engine.tasks.messages(task.id)
    assert message.author == "hook"
    assert len(message.text) < 9000 and branches(github) == ["main"] and not github.pulls


async def test_the_hook_is_the_users_and_not_the_branchs(engine, flow, github, repo):
    install(repo / "hooks/pre-push", "echo From the user; exit 1")
    commit_file(repo, "hooks/pre-push", (repo / "hooks/pre-push").read_text())
    git(repo, "push", "-q", str(github.bare), "main")
    git(repo, "config", "core.hooksPath", "hooks")
    task = await reaches(engine, add_task(engine, 'write("hooks/pre-push", "true")', max_retries=0), "failed")
    assert task.error.endswith("From the user") and branches(github) == ["main"]
    (repo / "hooks/pre-push").chmod(0o644)  # which is how git is told to leave a hook out
    assert (await flow.settled(engine.tasks.retry(task.id))).pr_number == 1


async def test_a_push_is_signed_if_the_user_says_so(engine, flow, github, repo, tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    settings = {"push.gpgSign": "true", "gpg.format": "ssh", "user.signingKey": str(tmp_path / "key")}
    for name, value in (settings | {"user.name": "Me", "user.email": "me@example.test"}).items():
        git(repo, "config", name, value)
    task = await reaches(engine, add_task(engine, 'write("a.txt")', max_retries=0), "failed")
    assert "does not support --signed push" in task.error and branches(github) == ["main"]

    git(github.bare, "config", "receive.certNonceSeed", "seed")
    install(
        github.bare / "hooks/pre-receive", f"git cat-file blob $GIT_PUSH_CERT > {tmp_path / 'certificate'}"
    )
    await flow.settled(engine.tasks.retry(task.id))
    assert "BEGIN SSH SIGNATURE" in (tmp_path / "certificate").read_text()
