"""The demo's repository, with commands that need nothing but this installation."""

import shutil
import sys
from datetime import datetime
from pathlib import Path

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.records import Agent, Project
from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.support.inputs import ProjectInput

OWNER = "Sam"  # who commits to main
_SCRIPTS = {"check_command": "check.py", "run_command": "serve.py"}


async def add_project(engine: Engine, reviewer: Agent, began: datetime) -> Project:
    folder = engine.home.root / "weather-station"
    shutil.copytree(
        RESOURCES / "demo" / "project",
        folder,
        ignore=shutil.ignore_patterns("__pycache__"),  # pip compiles what it installs
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )
    (folder / "gitignore").replace(folder / ".gitignore")  # packaging tools would obey or skip the real name
    git = Git(folder, engine.environment)
    await git("init", "--quiet", "--initial-branch=main")
    await git("config", "core.autocrlf", "false")  # the scripts' edits match exact bytes
    await commit_all(engine, folder, "Start the weather station", OWNER, began)
    fields = {
        "path": str(folder),
        "name": "Weather station",
        "reviewers": [reviewer.id],
        "runs_without_sandbox": True,  # only where none works. The demo's agents write prepared code
    }
    commands = {name: _python_argv(script) for name, script in _SCRIPTS.items()}
    return await engine.projects.create(ProjectInput.parse(fields | commands))


async def point_commands_here(engine: Engine, project: Project) -> None:
    """Follows an installation that has moved. A command that the person has replaced stays."""
    moved = {
        name: _python_argv(script)
        for name, script in _SCRIPTS.items()
        if isinstance(command := getattr(project, name), list)
        and command[-1] == script
        and command != _python_argv(script)
    }
    if moved:
        await engine.projects.update(project.id, ProjectInput.parse(moved))


async def commit_all(engine: Engine, folder: Path, message: str, author: str, when: datetime) -> str:
    identity = {"NAME": author, "EMAIL": "demo@localhost", "DATE": f"@{when.timestamp():.0f} +0000"}
    git = Git(folder, engine.environment).given(
        {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in identity.items()}
    )
    await git("-c", "core.excludesFile=", "add", "--all")  # whatever the person ignores everywhere
    await git("commit", "--quiet", "--allow-empty", "--no-gpg-sign", "-m", message)
    return (await git("rev-parse", "HEAD")).text


def _python_argv(script: str) -> list[str]:
    """A sandbox shows a command's program, but not AgentCal's source. So only the bundle runs a module."""
    if getattr(sys, "frozen", False):
        return [*module_argv("agentcal_desktop.runner.demo.python"), script]
    return [sys.executable, "-B", script]
