"""A project's policy, completed for one folder: a worktree, a clean checkout or a scratch folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from agentcal_desktop.runner.sandbox.policy import Access, Policy
from agentcal_desktop.services.git.checkouts.private_git import PROTECTED
from agentcal_desktop.services.sandbox import home_folder

# The cache is on another mount than the worktree. Poetry's environment must be found from outside too.
_TOOL_SETTINGS = {"UV_LINK_MODE": "copy", "POETRY_VIRTUALENVS_IN_PROJECT": "true"}
# The keys are out of reach. AgentCal signs an agent's commits when it takes them over.
_UNSIGNED = "'commit.gpgsign=false' 'tag.gpgsign=false'"


@dataclass(frozen=True)
class Place:
    folder: Path
    notes: Path  # AgentCal's own files about `folder`
    private_git: Path | None = None
    # Set-ups install hooks and set core.hooksPath. AgentCal writes the settings anew before its git reads them.
    may_configure_git: bool = False


@dataclass(frozen=True, kw_only=True)
class ProjectPolicy:
    policy: Policy
    cache: str
    git_config: str  # the file with the user's git settings, without logins
    folders: list[str] = field(default_factory=list)  # the folders that the project allows
    hidden_from_commands: list[str] = field(default_factory=list)  # but not from AgentCal's git

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "ProjectPolicy":
        """Builds a project policy from its JSON form."""
        return cls(**{**values, "policy": Policy.of(values["policy"])})

    def learning(self) -> "ProjectPolicy":
        return replace(self, policy=replace(self.policy, learns=True))

    def for_commands(self, place: Place, environment: Mapping[str, str], afresh: bool = False) -> Policy:
        """Gives the policy for the project's commands in one place. `afresh` empties their HOME."""
        home, cache = place.notes / "home", Path(self.cache)
        inputs, stamp = json.dumps([self.cache, self.folders]), place.notes / "home.json"
        if afresh or not (
            home.is_dir() and cache.is_dir() and stamp.is_file() and stamp.read_text() == inputs
        ):
            cache.mkdir(parents=True, exist_ok=True)
            home_folder.furnish(
                home, cache, Path(self.git_config), self.folders, self.policy, environment, not afresh
            )
            stamp.write_text(inputs)
        policy = self._at(place, environment).allowing(Access.WRITE, home, cache)
        settings = {name: value for name, value in _TOOL_SETTINGS.items() if name not in environment}
        return policy.allowing(Access.HIDDEN, *self.hidden_from_commands).setting(HOME=str(home), **settings)

    def for_git(self, place: Place, environment: Mapping[str, str]) -> Policy:
        policy = replace(self._at(place, environment), has_network=False)
        settings = {"GIT_CONFIG_GLOBAL": self.git_config, "GIT_LFS_SKIP_DOWNLOAD_ERRORS": "1"}
        return policy.allowing(Access.READ, self.git_config).setting(**settings)

    def _at(self, place: Place, environment: Mapping[str, str]) -> Policy:
        policy = self.policy.allowing(Access.WRITE, place.folder)
        if (place.folder / ".git").is_file() and not (place.folder / ".git").is_symlink():
            policy = policy.allowing(Access.READ, place.folder / ".git")
        if place.private_git and place.private_git.is_dir():
            protected = (place.private_git / name for name in PROTECTED if not place.may_configure_git)
            policy = policy.allowing(Access.WRITE, place.private_git)
            policy = policy.allowing(Access.READ, *(file for file in protected if not file.is_symlink()))
        given = environment.get("GIT_CONFIG_PARAMETERS", "")
        return policy.setting(GIT_CONFIG_PARAMETERS=f"{given} {_UNSIGNED}".strip())
