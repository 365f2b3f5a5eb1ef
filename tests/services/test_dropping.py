"""Rewriting a branch without some of its files."""

import asyncio
import os
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agentcal_desktop.services.git.checkouts import dropping
from agentcal_desktop.services.git.checkouts.authoring import Author
from agentcal_desktop.services.git.command import Git
from tests.support.repos import git, make_repo

NAMES = st.sampled_from(["README.md", "a", "b"])
COMMITS = st.lists(st.dictionaries(NAMES, st.none() | st.sampled_from("12"), min_size=1), max_size=4)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(COMMITS, st.sets(NAMES, min_size=1, max_size=2))
def test_no_commit_touches_a_dropped_path_and_every_other_ends_as_it_was(commits, paths):
    async def without(repo):
        return await dropping.without(
            await Author.of(Git(repo, dict(os.environ))), git(repo, "rev-parse", "HEAD"), ["main"], paths
        )

    with tempfile.TemporaryDirectory() as folder:
        repo = make_repo(Path(folder, "repo"))
        git(repo, "switch", "-qc", "task")
        for files in commits:
            for name, text in files.items():
                (repo / name).write_text(text) if text else (repo / name).unlink(missing_ok=True)
            git(repo, "add", "-A")
            git(repo, "commit", "-qm", "Work", "--allow-empty")
        new = asyncio.run(without(repo))
        assert paths.isdisjoint(git(repo, "log", "--format=", "--name-only", f"main..{new}").split())
        assert paths.issuperset(git(repo, "diff", "--name-only", "--no-renames", "HEAD", new).split())
