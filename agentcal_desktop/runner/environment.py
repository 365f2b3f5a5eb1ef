"""The environment of the agent's process."""

import os
import subprocess
from pathlib import Path

from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.processes import RUN_MARKER
from agentcal_desktop.runner.protocol import Spec

NO_HOOKS = f"core.hooksPath={os.devnull}"


def agent_environment(folder: RunFolder, spec: Spec) -> dict[str, str]:
    environment = dict(os.environ) | {RUN_MARKER: spec.run_id, "AGENTCAL_TASK_ID": spec.task_id}
    if spec.git_excludes:
        exclude_from_git(folder, environment, spec.git_excludes)
    if spec.policy and spec.driver != "command":
        # Outside a sandbox, a hook would run the agent's code unconfined. `run_policy` turns hooks back on.
        _set_for_git(environment, NO_HOOKS)
    return environment


def exclude_from_git(folder: RunFolder, environment: dict[str, str], patterns: list[str]) -> Path:
    """Hides paths from `git add` for this run alone, on top of what the user ignores everywhere."""
    path = folder.path / "gitignore"
    if not path.exists():
        asked = ["git", "config", "--global", "--path", "core.excludesFile"]
        chosen = subprocess.run(asked, env=environment, capture_output=True, check=False).stdout.strip()
        config = Path(environment.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        own = Path(os.fsdecode(chosen)) if chosen else config / "git" / "ignore"
        path.write_bytes(own.read_bytes() if own.is_file() else b"")
        _set_for_git(environment, f"core.excludesFile={path}")
    with path.open("ab") as file:
        file.write(os.fsencode("\n" + "\n".join(patterns) + "\n"))
    return path


def _set_for_git(environment: dict[str, str], setting: str) -> None:
    """Adds a git setting to the environment. Codex hides names with KEY, which rules out GIT_CONFIG_KEY_0."""
    quoted = setting.replace("'", "'\\''")
    environment["GIT_CONFIG_PARAMETERS"] = (
        f"{environment.get('GIT_CONFIG_PARAMETERS', '')} '{quoted}'".strip()
    )
