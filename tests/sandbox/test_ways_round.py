"""Confined code must not get AgentCal to do for it what it cannot do itself."""

from pathlib import Path

from tests.support.confined import in_home, sh, tree_of
from tests.support.landing import install_hook
from tests.support.repos import git
from tests.support.waiting import log_text, reaches


async def test_a_link_in_a_checks_git_folder_is_not_written_through(engine, begin):
    notes = in_home("notes.txt", "mine")
    check = f'cd "$(git rev-parse --git-dir)"; for name in trial config; do ln -sf {notes} $name; done'
    await reaches(engine, await begin(check_command=check), "completed")
    assert notes.read_text() == "mine"


async def test_a_link_in_the_place_of_a_commit_message_is_not_read(engine, repo, begin):
    install_hook(repo, "commit-msg", f'ln -sf {in_home(".ssh/id_dummy", "dummy-key")} "$1"')
    task = await reaches(engine, await begin(), "failed")
    assert "link" in task.error and "dummy-key" not in git(repo, "log", "--all", "--format=%B")


async def test_a_link_in_an_agents_git_folder_is_not_copied_for_a_hook(engine, repo, begin):
    key = in_home(".ssh/id_dummy", "dummy-key")
    install_hook(repo, "pre-commit", "cat $GIT_DIR/git-crypt/* > seen; true")
    task = await begin(sh(f'ln -s {key.parent} "$(git rev-parse --git-dir)/git-crypt"; touch work'))
    assert Path((await reaches(engine, task, "completed")).worktree_path, "seen").read_text() == ""


async def test_a_hook_cannot_point_the_worktree_at_other_settings(engine, begin):
    tree = tree_of(engine, await reaches(engine, await begin(), "completed"))
    inside = await engine.workspaces.folders.inside(tree)
    names = "commondir gitdir config.worktree HEAD"
    script = f'cd "$(git rev-parse --git-dir)"; for name in {names}; do touch $name && echo $name; done'
    assert (await inside.run_as_hook("pre-push", ["sh", "-c", script])).text == "HEAD"


async def test_an_agents_submodule_is_not_cloned_from_an_unlisted_host(engine, begin, attempts):
    script = f"""git update-index --add --cacheinfo 160000,{"1" * 40},sub; mkdir sub
    printf '[submodule "sub"]\\npath = sub\\nurl = {attempts.host.url}/words\\n' > .gitmodules"""
    task = await reaches(engine, await begin(sh(script), check_command="true"), "completed")
    assert "could not be checked out" in log_text(engine, task) and not attempts.host.paths


async def test_secrets_beside_what_must_be_readable_stay_hidden(engine, repo, begin):
    (repo / "web").mkdir()
    (repo / "web/a").touch()
    git(repo, "add", "web/a")
    (repo / "web/.env.local").write_text("nested-secret")
    key = in_home("ssl/server.key", "ssl-secret")
    settings = in_home(".config/mise/config.toml", "[tools]\nnode = '22'\n[env]\nTOKEN = 'mise-secret'\n")
    check = f"cat {repo}/web/.env.local {key.parent}/* {settings.parent}/* ~/.config/mise/config.toml; true"
    log = log_text(engine, await reaches(engine, await begin(check_command=check), "completed"))
    assert "node = '22'" in log and "-secret" not in log


async def test_the_users_large_files_cannot_be_removed(engine, repo, begin):
    (file := repo / ".git/lfs/objects/aa/bb/unpushed").parent.mkdir(parents=True)
    file.touch()
    await reaches(engine, await begin(setup_command=f"rm -f {file}; true"), "completed")
    assert file.exists()
