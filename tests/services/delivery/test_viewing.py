import os
import sys
import zlib
from pathlib import Path

import pytest

from agentcal_desktop.services.features.delivery import reading
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.finished_work import lands_as, wrote
from tests.support.repos import commit_file, commit_files, git
from tests.support.waiting import logs, reaches, until

NUMBERED = "".join(f"line {n}\n" for n in range(40))
SINCE = "part=since_last_look"


@pytest.fixture(autouse=True)
async def project(engine, repo):
    scripted_agent(engine)
    return await add_project(engine, repo)


def changed(file_diff):
    lines = (line for hunk in file_diff["hunks"] for line in hunk["lines"])
    return [(line["kind"], line["text"]) for line in lines if line["kind"] != "context"]


async def test_only_the_base_and_known_names_say_what_is_generated(engine, repo):
    commit_files(repo, {"api/.gitattributes": "gen/** linguist-generated\nuv.lock -linguist-generated\n"})
    names = ["api/gen/a.py", "api/uv.lock", "app.min.js", "mine.py", "web/yarn.lock"]
    code = f"""
        os.makedirs("api/gen"); os.makedirs("web"); os.rename("README.md", "Cargo.lock")
        for name in {names}: write(name, name)
        write(".gitattributes", "* linguist-generated")
    """
    task = await reaches(engine, add_task(engine, code), "completed")
    commit_file(Path(task.worktree_path), "mine.py", "again")
    whole = await engine.changes.diff(task.id)
    generated = {file.path: file.size for file in whole.files if file.generated}
    assert generated == {"api/gen/a.py": 12, "app.min.js": 10, "web/yarn.lock": 13}
    last = (await engine.viewing.commits(task.id, whole))[-1]
    assert [file.generated for file in (await engine.viewing.of_commit(task.id, whole, last.id)).files] == [
        False
    ]


async def test_files_read_together_are_as_read_alone_even_past_the_limit(engine, repo, monkeypatch):
    commit_files(repo, {"dir": "a file\n", "link": "a file too\n", "old": NUMBERED})
    code = """
        os.remove("dir"); os.mkdir("dir"); write("dir/in", "diff --git a b\\nindex 1..2\\n"); write("empty")
        os.remove("link"); os.symlink("dir", "link"); os.rename("old", "new"); open("new", "a").write("end")
        for name in ("same 1", "same 2"): write(name, "twin\\n" * 20)
        write("long", "text\\n" * 200)
    """
    task = await reaches(engine, add_task(engine, code), "completed")
    diff = await engine.changes.diff(task.id)
    for limit, cut in ((1 << 20, []), (600, ["long"])):
        monkeypatch.setattr(reading, "LONGEST_FILE_PATCH", limit)
        together = await engine.viewing.hunks(task.id, diff, diff.files)
        assert together == [(await engine.viewing.hunks(task.id, diff, [file]))[0] for file in diff.files]
        assert [one.file.path for one in together if one.truncated] == cut
        for one in (one for one in together if not one.truncated):
            kinds = [line.kind for hunk in one.hunks for line in hunk.lines]
            assert (kinds.count("added"), kinds.count("removed")) == (one.file.additions, one.file.deletions)


async def test_commits_contents_and_matches_are_served(engine, api, tmp_path):
    code = f"""
        write("a.txt", "one Two\\n"); os.system("git add . && git -c user.name=A -c user.email=a@b.c commit -qm First")
        write("two.txt", "x"); print("written"); wait_for({str(tmp_path / "go")!r})
    """
    task = add_task(engine, code)
    await logs(engine, task, "written")
    diff = f"/tasks/{task.id}/diff"
    assert [commit["subject"] for commit in await api("GET", f"{diff}/commits")] == ["First"]
    (tmp_path / "go").touch()
    await lands_as(engine, task, "ready")
    for _ in ("awaiting its merge", "merged"):
        parts = [
            await api("GET", f"{diff}/files?part={one['id']}") for one in await api("GET", f"{diff}/commits")
        ]
        assert [[file["path"] for file in part["files"]] for part in parts] == [["a.txt"], ["two.txt"]]
        await engine.changes.merge(task.id)
    await api("GET", f"{diff}/files?part={parts[0]['base']}", expect=404)
    assert await api("GET", f"{diff}/search?q=TWO") == {
        "matches": [
            {"path": "a.txt", "side": "new", "line": 1},
            {"path": "two.txt", "side": "new", "line": None},
        ],
        "truncated": False,
    }
    assert await api("GET", f"{diff}/content?path=a.txt") == "one Two\n"
    await api("GET", f"{diff}/content?path=a.txt&side=old", expect=404)
    await api("GET", f"{diff}/content?path=README.md", expect=404)


async def test_a_viewed_mark_holds_for_one_version_of_a_file(engine, api, repo):
    task = await wrote(engine, "a.txt")
    viewed = f"/tasks/{task.id}/diff/viewed"
    assert (await api("POST", viewed, {"path": "a.txt"}))["viewed"] == ["a.txt"]
    commit_file(repo, "other.txt", "the base moves")
    assert (await api("GET", viewed))["viewed"] == ["a.txt"]
    Path(task.worktree_path, "a.txt").chmod(0o755)
    git(task.worktree_path, "commit", "-qam", "Make it run")
    assert (await api("GET", viewed))["viewed"] == []
    await api("POST", viewed, {"path": "README.md"}, expect=404)


@pytest.mark.parametrize("catching_up", [("merge", "--no-edit"), ("rebase",)])
async def test_what_is_new_leaves_out_the_bases_changes_and_survives_gc(engine, api, repo, catching_up):
    commit_file(repo, "a.txt", NUMBERED)
    task = await wrote(engine, "a.txt", NUMBERED.replace("line 3\n", "seen\n"))
    diff, folder = f"/tasks/{task.id}/diff", Path(task.worktree_path)
    commit_file(repo, "early.txt", "so that the diff's head is a scratch commit")
    assert (await api("POST", f"{diff}/looked"))["looked_at"] is None
    await api("GET", f"{diff}/files?{SINCE}", expect=404)

    commit_files(repo, {"a.txt": NUMBERED.replace("line 20\n", "the base's\n"), "b.txt": "the base's"})
    assert (await api("POST", f"{diff}/looked"))["looked_at"] is None
    git(folder, *catching_up, "main")
    commit_file(folder, "a.txt", (folder / "a.txt").read_text().replace("line 35\n", "new\n"))
    commit_file(repo, "late.txt", "the base's")
    for _ in ("before it is shown", "after"):
        git(repo, "reflog", "expire", "--expire=now", "--all")
        git(repo, "gc", "-q", "--prune=now")
        assert [file["path"] for file in (await api("GET", f"{diff}/files?{SINCE}"))["files"]] == ["a.txt"]
        new = await api("GET", f"{diff}/file?path=a.txt&{SINCE}")
        assert changed(new) == [("removed", "line 35"), ("added", "new")]
        assert (await api("POST", f"{diff}/looked"))["looked_at"]
    await engine.changes.merge(task.id)
    await until(lambda: not git(repo, "for-each-ref", "refs/agentcal/looked"))


@pytest.mark.parametrize("keep", [True, False])
async def test_keeping_or_dropping_a_parents_work_is_no_news(engine, api, keep):
    parent = await wrote(engine, "a.txt")
    child = await reaches(engine, add_task(engine, "write('b.txt', '')", depends_on=[parent.id]), "completed")
    await engine.discards.discard(parent.id)
    await api("POST", looked := f"/tasks/{child.id}/diff/looked")
    await engine.changes.decide_carried(child.id, keep)
    assert (await api("POST", looked))["looked_at"] is None


async def test_a_diff_is_read_again_after_gc_has_pruned_its_trial_merge(engine, api, repo):
    task = await wrote(engine, "a.txt")
    commit_file(repo, "b.txt", "the base moves")
    await engine.changes.diff(task.id)
    git(repo, "update-ref", "-d", f"refs/agentcal/rehearsal/{task.project_id}")
    git(repo, "gc", "-q", "--prune=now")
    assert changed(await api("GET", f"/tasks/{task.id}/diff/file?path=a.txt")) == [("added", "new")]


async def test_a_listing_of_an_agents_own_objects_is_not_kept_for_the_merge(engine, repo, tmp_path):
    """git does not verify a loose tree against its id, and a working agent can write its objects."""
    base, project = git(repo, "rev-parse", "main"), engine.projects.git(engine.projects.all()[0])
    git(repo, "checkout", "-qb", "work")
    commit_files(repo, {"hidden.py": "x", "shown.py": "y"})
    head, tree = git(repo, "rev-parse", "HEAD", "HEAD^{tree}").split()
    git(repo, "rm", "-q", "hidden.py")
    posing = (await project("cat-file", "tree", git(repo, "write-tree"))).stdout
    objects = tmp_path / "objects"
    for name, content in {
        "info/alternates": os.fsencode(repo / ".git/objects"),
        f"{tree[:2]}/{tree[2:]}": zlib.compress(b"tree %d\0" % len(posing) + posing),
    }.items():
        (objects / name).parent.mkdir(parents=True)
        (objects / name).write_bytes(content)

    private = project.given({"GIT_OBJECT_DIRECTORY": str(objects)})
    listings = [await reading.compare(one, base, head, "task") for one in (private, project)]
    assert [[file.path for file in one.files] for one in listings] == [
        ["shown.py"],
        ["hidden.py", "shown.py"],
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
async def test_files_whose_names_would_show_alike_stay_apart(engine):
    code = """
        for byte, text in ((254, "one"), (255, "two")): open(bytes([97, byte]), "w").write(text)
    """
    task = await reaches(engine, add_task(engine, code), "completed")
    diff = await engine.changes.diff(task.id)
    assert len({file.path for file in diff.files}) == 2
    read = [(await engine.viewing.hunks(task.id, diff, [file]))[0] for file in diff.files]
    assert [one.hunks[0].lines[0].text for one in read] == ["one", "two"]


async def test_a_viewed_mark_does_not_hold_for_a_rename_of_another_file(engine, repo):
    commit_files(repo, {"spare": NUMBERED, "vital": NUMBERED})
    task = await reaches(engine, add_task(engine, 'os.rename("spare", "new")'), "completed")
    engine.viewing.mark_viewed(task.id, (await engine.changes.diff(task.id)).files[0], True)
    git(task.worktree_path, "mv", "vital", "spare")
    git(task.worktree_path, "commit", "-qm", "Remove the other")
    whole = await engine.changes.diff(task.id)
    assert [(file.old_path, file.path) for file in whole.files] == [("vital", "new")]
    assert engine.viewing.progress(task.id, whole).viewed == []


async def test_no_attribute_hides_a_files_lines_from_the_search(engine, repo):
    commit_files(repo, {".gitattributes": "*.dat -diff\n"})
    code = """
        write(".gitattributes", "* binary"); write("a.py", "needle"); write("z.dat", "needle")
    """
    task = await reaches(engine, add_task(engine, code), "completed")
    diff = await engine.changes.diff(task.id)
    assert [file.path for file in diff.files if file.binary_to_git] == ["z.dat"]
    found = await engine.viewing.search(task.id, diff, "needle")
    assert [one.path for one in found.matches] == ["a.py", "z.dat"]


async def test_a_flood_of_short_lines_is_cut(engine, monkeypatch):
    monkeypatch.setattr(reading, "MOST_LINES", 20)
    task = await wrote(engine, "a.txt", NUMBERED)
    diff = await engine.changes.diff(task.id)
    (read,), found = (
        await engine.viewing.hunks(task.id, diff, diff.files),
        await engine.viewing.search(task.id, diff, "line"),
    )
    assert read.truncated and found.truncated and 0 < len(read.hunks[0].lines) == len(found.matches) <= 20
