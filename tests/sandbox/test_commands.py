"""AgentCal's own commands: set-up, the check, hooks, and git in an agent's folder."""

import asyncio
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.sandbox import Need
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.services.support.inputs import ProjectInput
from agentcal_desktop.services.support.programs import run_program
from tests.support.agents import add_project, add_task
from tests.support.attempts import ALL
from tests.support.confined import WORK, question
from tests.support.landing import install_hook
from tests.support.repos import commit_file, git
from tests.support.waiting import log_text, reaches, until


def sandbox_of(engine, task):
    return engine.projects.get(task.project_id).sandbox


@pytest.mark.parametrize("enabled", [True, False])
@pytest.mark.parametrize("who", ["check", "setup", "hook"])
async def test_what_succeeds_unconfined_is_refused(engine, repo, begin, attempts, who, enabled):
    """The script is the agent's, and so a dependent's set-up is not the user's own."""
    script, fields = "[ ! -f try.sh ] || sh try.sh > tried.log", {"sandbox": {"enabled": enabled}}
    if who == "hook":
        install_hook(repo, "pre-commit", script)
    else:
        fields[f"{who}_command"] = "[ ! -f try.sh ] || sh try.sh"
    task = await reaches(engine, await begin(f"write('try.sh', {attempts.script!r})", **fields), "completed")
    if who == "setup":
        task = add_task(engine, project_id=task.project_id, depends_on=[task.id])
        task = await reaches(engine, task, "completed")

    output = Path(task.worktree_path, "tried.log").read_text() if who == "hook" else log_text(engine, task)
    assert attempts.managed(output) == (set() if enabled else ALL)
    assert task.check_confined == (enabled if who == "check" else None)


@pytest.mark.parametrize("enabled", [True, False])
async def test_the_filter_of_a_nested_repository_runs_confined(engine, repo, begin, tmp_path, enabled):
    plant = f"""
        git init -q nested && cd nested && echo a > a && echo 'a filter=x' > .gitattributes && git add -A
        git -c user.name=A -c user.email=a@example.test commit -qm A
        cd ..
        printf '[submodule "nested"]\\npath = nested\\nurl = ./nested\\n' > .gitmodules && git add nested
        git -C nested config filter.x.clean 'touch {tmp_path}/escaped ran; cat' && echo b > nested/a"""
    task = await begin(f"subprocess.run(['sh', '-ec', {plant!r}], check=True)", sandbox={"enabled": enabled})
    await until(
        lambda: (path := engine.tasks.get(task.id).worktree_path) and Path(path, "nested/ran").exists()
    )

    assert (tmp_path / "escaped").exists() != enabled


async def test_set_up_on_the_base_shows_the_hosts_that_checks_may_then_reach(engine, begin, attempts):
    fetch = f"curl -fsS {attempts.host.url}/"
    task = await reaches(engine, await begin(setup_command=fetch, check_command=fetch), "completed")

    assert sandbox_of(engine, task).hosts == [attempts.host.place]
    assert task.checks_passed and len(attempts.host.paths) == 3


async def test_a_new_set_up_is_learned_on_the_base_before_a_merge_is_checked(
    engine, api, repo, begin, attempts
):
    task = await reaches(engine, await begin(), "completed")
    commands = {"setup_command": f"curl -fsS {attempts.host.url}/", "check_command": "true"}
    await api("PUT", f"/projects/{task.project_id}", commands)
    await api("POST", f"/tasks/{task.id}/merge")

    assert (repo / "work.txt").exists() and sandbox_of(engine, task).hosts == [attempts.host.place]


async def test_the_users_registry_works_without_showing_its_token(engine, begin, attempts):
    url, home = attempts.service.url, Path(os.environ["HOME"])
    (home / ".npmrc").write_bytes(f"\ufeffregistry={url}/\r\n//127.0.0.1/:_authToken=npm-token\r\n".encode())
    (home / ".gitconfig").write_text(
        '[user]\nname = Mine\n[url "https://me:git-token@host/"]\ninsteadOf = a:\n'
    )
    engine.environment["PIP_INDEX_URL"] = f"http://me:pip-token@{attempts.host.place}/"
    check = f"cat ~/.npmrc ~/.gitconfig; echo $PIP_INDEX_URL | rev; curl -fsS {url}/ $PIP_INDEX_URL"
    task = await reaches(engine, await begin(check_command=check), "completed")

    log = log_text(engine, task)
    assert f"registry={url}" in log and "Mine" in log and "-token" not in log and "nekot" not in log
    assert attempts.host.paths and attempts.service.paths


async def test_the_users_checkout_can_be_read_but_not_its_secrets(engine, repo, begin):
    (repo / ".env").write_text("env-secret")
    git(repo, "remote", "add", "origin", "https://me:remote-secret@host.invalid/a.git")
    check = f"cat {repo}/README.md {repo}/.env {repo}/.git/config; git remote -v; touch {repo}/made; true"
    log = log_text(engine, await reaches(engine, await begin(check_command=check), "completed"))

    assert "A repository." in log and "https://host.invalid/a.git" in log
    assert "-secret" not in log and not (repo / "made").exists()


@pytest.mark.parametrize("kind", ["host", "port", "folder", "written folder", "variable"])
async def test_what_a_check_lacks_is_asked_once_and_spends_no_retry(engine, begin, attempts, kind):
    (data := Path(os.environ["HOME"], "data")).mkdir()
    (data / "table").write_text("rows")
    (written := Path(os.environ["HOME"], "out")).mkdir()
    check, need = {
        "host": (f"curl -fsS {attempts.host.url}/", ["host", attempts.host.place]),
        "port": (f"curl -fsS {attempts.service.url}/", ["port", str(attempts.service.port)]),
        "folder": ("cat ~/data/table", ["folder", f"{data}/table:ro"]),
        "written folder": (f"mkdir -p {written}/a", ["folder", str(written)]),
        "variable": (": ${DEPLOY_TOKEN:?}", ["variable", "DEPLOY_TOKEN"]),
    }[kind]
    tasks = [await begin(check_command=check)]
    tasks.append(add_task(engine, "write('other.txt')", project_id=tasks[0].project_id))
    items = [await question(engine, task) for task in tasks]
    assert items[0].data["needs"] == [need] and need[1].removesuffix(":ro") in items[0].text
    assert engine.system.status().tasks.slots_in_use == 0
    engine.inbox.answer(items[0].id, "approve_for_project")

    for task in tasks:
        task = await reaches(engine, task, "completed")
        assert task.checks_passed and task.retry_count == 0
    assert sandbox_of(engine, task).allows(Need(*need))


async def test_a_rejected_host_is_not_asked_for_again_and_the_agent_hears_of_the_failure(
    engine, begin, attempts
):
    code = f"write('check.sh', 'true' if later.strip() else 'curl -fsS {attempts.host.url}/')"
    task = await begin(code, check_command="[ ! -f check.sh ] || sh check.sh")
    engine.inbox.answer((await question(engine, task)).id, "reject")
    assert (await reaches(engine, task, "completed")).retry_count == 1

    await reaches(engine, add_task(engine, code, project_id=task.project_id), "completed")
    assert not attempts.host.paths


async def test_a_rejected_host_that_the_base_needs_too_spends_no_retry(engine, begin, attempts):
    task = await begin(check_command=f"curl -fsS {attempts.host.url}/")
    engine.inbox.answer((await question(engine, task)).id, "reject")

    task = await reaches(engine, task, "failed")
    assert (
        task.retry_count == 0 and f"{attempts.host.place}, which was rejected" in task.error.splitlines()[0]
    )


async def test_a_port_that_a_traceback_names_is_asked_for(engine, begin, attempts):
    code = (
        f"address = ('localhost', {attempts.service.port})\nimport socket; socket.create_connection(address)"
    )
    task = await begin(
        f"write('db.py', {code!r})", check_command="[ ! -f db.py ] || { cat db.py; python3 db.py; }"
    )
    assert (await question(engine, task)).data["needs"] == [["port", str(attempts.service.port)]]


async def test_a_host_that_the_base_does_without_is_no_reason_to_ask(engine, begin, attempts):
    check = f"curl -s {attempts.host.url}/; ! grep -s bad work.txt"
    task = await begin("write('work.txt', 'good' if later.strip() else 'bad')", check_command=check)

    assert (await reaches(engine, task, "completed")).retry_count == 1


async def test_credentials_are_never_offered(engine, begin, attempts):
    task = await begin(check_command="cat ~/.ssh/id_dummy")
    assert "check failed" in (await reaches(engine, task, "failed")).error


async def test_a_blocked_hook_asks_and_does_not_blame_the_agent(engine, repo, begin, attempts):
    install_hook(repo, "pre-commit", f"curl -fsS {attempts.host.url}/")
    task = await begin()
    item = await question(engine, task)
    assert "pre-commit hook" in item.text
    engine.inbox.answer(item.id, "approve_for_project")

    task = await reaches(engine, task, "completed")
    assert task.retry_count == 0 and git(repo, "show", f"{task.branch}:work.txt") == "work"


async def test_a_blocked_merge_check_is_no_verdict(engine, api, repo, begin, attempts):
    task = await reaches(engine, await begin(), "completed")
    await api("PUT", f"/projects/{task.project_id}", {"check_command": f"curl -fsS {attempts.host.url}/"})
    assert attempts.host.place in json.dumps(await api("POST", f"/tasks/{task.id}/merge", expect=409))
    (item,) = engine.inbox.open_items()
    engine.inbox.answer(item.id, "approve_for_project")
    await api("POST", f"/tasks/{task.id}/merge")

    assert (repo / "work.txt").exists()


@pytest.mark.parametrize("check", ["no-such-program --all", ["no-such-program"], "python3 -m no_such_runner"])
async def test_a_missing_check_program_is_the_projects_problem(engine, begin, check):
    task = await reaches(engine, await begin(check_command=check), "failed")
    assert task.retry_count == 0 and "program is missing" in task.error


async def test_a_set_up_that_hangs_spends_none_of_the_agents_retries(engine, repo, begin):
    await begin(setup_command="[ -f work.txt ] || sleep 60")
    project = engine.projects.all()[0]
    task = add_task(engine, project_id=project.id, timeout_seconds=1, max_retries=1)

    assert (await reaches(engine, task, "failed")).retry_count == 0
    assert [run.purpose for run in engine.tasks.runs(task.id)] == ["setup", "setup"]


async def test_two_checks_have_one_port_at_once_and_each_worktree_its_own_block(engine, begin, tmp_path):
    (meeting := tmp_path / "meeting").mkdir()
    serve = f"""import os, socket, time
with socket.create_server(("127.0.0.1", 18765)):
    open("{meeting}/" + os.environ["AGENTCAL_PORT"], "w")
    while len(os.listdir("{meeting}")) < 2: time.sleep(0.01)"""
    code = "write('port-' + os.environ['AGENTCAL_PORT'])"
    first = await begin(
        code, check_command=[sys.executable, "-c", serve], sandbox={"folders": [str(meeting)]}
    )
    tasks = [first, add_task(engine, code, project_id=first.project_id)]
    tasks = [await reaches(engine, task, "completed") for task in tasks]

    names = [file.name for task in tasks for file in Path(task.worktree_path).glob("port-*")]
    ports = [int(name.removeprefix("port-")) for name in (*names, *(file.name for file in meeting.iterdir()))]
    assert len({port // 10 for port in ports}) == 4


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
async def test_a_command_may_be_written_for_the_users_shell_or_for_sh(engine, repo, begin, shell):
    engine.environment["SHELL"] = shutil.which(shell) or f"/usr/bin/{shell}"
    commit_file(repo, "env.sh", "WORDS='a b'")
    check = "source ./env.sh && set -- $WORDS .[dev] && test $# = 3"
    assert (await reaches(engine, await begin(check_command=check), "completed")).retry_count == 0


async def test_a_set_up_may_install_hooks_and_changes_nothing_of_the_users(engine, repo, begin, tmp_path):
    before = (repo / ".git/config").read_text()
    setup = (
        'mkdir -p "$(git rev-parse --git-path hooks)" && touch "$(git rev-parse --git-path hooks)/pre-commit" && '
        f"git config core.hooksPath .husky && git config filter.x.clean 'touch {tmp_path}/escaped'"
    )
    task = await reaches(engine, await begin(setup_command=setup, check_command="true"), "completed")

    assert task.checks_passed and (repo / ".git/config").read_text() == before
    assert not (repo / ".git/hooks/pre-commit").exists()


async def test_the_cache_is_shared_and_the_rest_of_home_is_not(engine, begin):
    setup = "ls -A ~/.cache ~; touch ~/.cache/downloaded ~/installed"
    first = await reaches(engine, await begin(setup_command=setup), "completed")
    log = log_text(engine, await reaches(engine, add_task(engine, project_id=first.project_id), "completed"))

    assert "downloaded" in log and "installed" not in log
    assert not Path(os.environ["HOME"], ".cache").exists()


async def test_a_toolchain_in_the_home_folder_works_and_its_neighbours_stay_hidden(engine, begin):
    home = Path(os.environ["HOME"])
    for name, text in {
        "bin/tool": '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/words"',
        "lib/words": "from-lib",
        "etc/login": "x",
    }.items():
        (file := home / "opt/tool" / name).parent.mkdir(parents=True)
        file.write_text(text)
        file.chmod(0o755)
    (home / "bin/tool").symlink_to(home / "opt/tool/bin/tool")
    task = await begin(check_command=f"tool && test ! -e {home}/opt/tool/etc")

    assert "from-lib" in log_text(engine, await reaches(engine, task, "completed"))


async def test_work_that_is_committed_without_a_key_is_signed_afterwards(engine, repo, begin, tmp_path):
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key := tmp_path / "key"], check=True)
    for setting in ("gpg.format ssh", f"user.signingKey {key}", "commit.gpgSign true"):
        git(repo, "config", *setting.split())
    commit = "touch {0} && git add {0} && git -c commit.gpgSign=false commit -qm {0}"
    first = await begin(f"os.system({commit.format('a')!r})")
    second = add_task(engine, f"os.system({commit.format('b')!r})", project_id=first.project_id)
    task = add_task(engine, WORK, project_id=first.project_id, depends_on=[first.id, second.id])
    commits = git(repo, "rev-list", f"main..{(await reaches(engine, task, 'completed')).branch}").split()

    assert len(commits) == 4 and all("gpgsig" in git(repo, "cat-file", "commit", one) for one in commits)


@pytest.fixture
def no_sandbox(engine, tmp_path):
    (program := tmp_path / "broken" / "bwrap").parent.mkdir()
    program.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1\n")
    program.chmod(0o755)
    engine.environment["PATH"] = f"{program.parent}:{engine.environment['PATH']}"


async def test_where_no_sandbox_works_each_project_is_asked_once(engine, begin, no_sandbox, tmp_path):
    task = await begin(check_command=f"touch {tmp_path}/checked")
    item = await question(engine, task)
    assert "No permissions" in item.text and not (tmp_path / "checked").exists()
    engine.inbox.answer(item.id, "approve_for_project")

    for one in (task, add_task(engine, "write('b')", project_id=task.project_id)):
        one = await reaches(engine, one, "completed")
        assert (one.checks_passed, one.check_confined) == (True, False) and "unconfined" in log_text(
            engine, one
        )


async def test_the_question_goes_once_the_sandbox_is_mended(engine, begin, no_sandbox, tmp_path):
    task = await begin(check_command="true")
    await question(engine, task)
    (tmp_path / "broken" / "bwrap").unlink()
    await engine.sandboxes.prove()

    assert (await reaches(engine, task, "completed")).check_confined


async def test_refusing_to_run_unconfined_runs_nothing(engine, begin, no_sandbox, tmp_path):
    task = await begin(setup_command=f"touch {tmp_path}/set-up")
    engine.inbox.answer((await question(engine, task)).id, "reject")

    assert "without a sandbox" in (await reaches(engine, task, "failed")).error
    assert not (tmp_path / "set-up").exists()
    with pytest.raises(Conflict, match="No permissions"):
        await engine.tryouts.run(engine.projects.get(task.project_id))


async def test_a_sandbox_that_confines_nothing_fails_the_probe(engine, no_sandbox, tmp_path):
    bwrap = shlex.quote(shutil.which("bwrap"))
    leaky = f'while [ "$1" != -- ]; do shift; done; exec {bwrap} --dev-bind / / --unshare-net "$@"'
    (tmp_path / "broken" / "bwrap").write_text(f"#!/bin/sh\n{leaky}\n")

    assert "outside it was written, and a hidden file was read" in engine.sandboxes.problem()


async def test_a_tryout_says_what_was_contacted_and_blocked(engine, home, repo, attempts):
    host, service = attempts.host, attempts.service
    commands = {
        "setup_command": f"curl -fsS {host.url}/",
        "check_command": f"curl -fsS {host.url}/ {service.url}/",
    }
    project = await add_project(
        engine,
        repo,
        sandbox={},
        run_command=f"{sys.executable} -m http.server -b 127.0.0.1 $AGENTCAL_PORT",
        **commands,
    )
    tried = await engine.tryouts.run(project)

    assert [one.succeeded for one in tried.commands] == [True, False, True]
    assert (tried.hosts, tried.blocked) == ([host.place], [Need("port", str(service.port))])
    project = await engine.projects.update(
        project.id, ProjectInput.parse({"sandbox": {"ports": [service.port]}})
    )
    assert all(one.succeeded for one in (await engine.tryouts.run(project)).commands)
    assert not any(home.tryouts.iterdir())


async def test_a_command_that_is_cancelled_as_its_sandbox_starts_leaves_no_process(tmp_path):
    marker = str(tmp_path / "cancelled")

    def left():
        return [one for one in psutil.process_iter(["cmdline"]) if marker in (one.info["cmdline"] or ())]

    try:
        for step in range(60):
            argv = ["/bin/sh", "-c", "sleep 600; :", marker]
            job = asyncio.ensure_future(run_program(argv, {}, tmp_path, policy=Policy(has_network=False)))
            await asyncio.sleep(0)
            time.sleep(step / 20_000)
            job.cancel()
            await asyncio.gather(job, return_exceptions=True)
        await until(lambda: not left())
    finally:
        for one in left():
            with suppress(psutil.NoSuchProcess):
                one.kill()
