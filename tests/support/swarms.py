"""The small swarm in `tests/swarm/scripts`, installed in a repository, with a tmux server of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from agentcal_desktop.services.support.inputs import ProjectInput

SAMPLES = Path(__file__).parents[1] / "swarm" / "registries"
_TMUX = shutil.which("tmux")


class Swarm:
    def __init__(self, repo):
        self.repo, self.folder = repo, repo / ".openclaw"
        shutil.copytree(SAMPLES.with_name("scripts"), self.folder)
        self.registry = self.folder / "active-tasks.json"
        (self.folder / "python").write_text(sys.executable)
        self.name_tasks_by("id")

    def name_tasks_by(self, convention):
        (self.folder / "convention").write_text(convention)

    async def add_to(self, engine, **fields):
        given = {"path": str(self.repo), "swarm_dir": ".openclaw", **fields}
        return await engine.projects.create(ProjectInput.parse(given))

    def write(self, *records):
        self.registry.write_text(json.dumps(records))

    def records(self):
        return json.loads(self.registry.read_text())

    def replace_script(self, name, body):
        (self.folder / name).write_text(f'#!/bin/sh\n. "$(dirname "$0")/common.sh"\n{body}\n')

    def calls(self, script):
        """The arguments of each call."""
        noted = self.folder / "calls.jsonl"
        lines = noted.read_text().splitlines() if noted.exists() else []
        return [arguments for name, *arguments in map(json.loads, lines) if name == script]


def tmux(*arguments):
    return subprocess.run([_TMUX, *arguments], capture_output=True, text=True).stdout


@contextmanager
def private_tmux(monkeypatch):
    if _TMUX is None:
        (pytest.fail if os.environ.get("AGENTCAL_REQUIRE_TOOLS") else pytest.skip)("tmux is not installed")
    (Path.home() / "bin" / "tmux").symlink_to(_TMUX)
    with tempfile.TemporaryDirectory() as sockets:  # a socket's path must be short
        monkeypatch.setenv("TMUX_TMPDIR", sockets)
        yield
        tmux("-S", f"{sockets}/tmux-{os.getuid()}/default", "kill-server")
