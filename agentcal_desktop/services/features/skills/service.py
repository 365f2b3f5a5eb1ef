"""The library of skills: one folder each in the home, copied beside a run and never into its worktree."""

import asyncio
import json
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from agentcal_desktop.domain.errors import Conflict, Invalid, NotFound
from agentcal_desktop.domain.events import SkillCreated, SkillDeleted
from agentcal_desktop.domain.records import PERSON, Caller
from agentcal_desktop.domain.skills import Skill, SkillFile, SkillPreview
from agentcal_desktop.services.core import Core, Feature
from agentcal_desktop.services.features.skills.bundle import RECEIPT, Bundle, Content, read_folder
from agentcal_desktop.services.features.skills.fetching import fetch, is_address
from agentcal_desktop.services.features.skills.inputs import SkillSource
from agentcal_desktop.services.tasks.extensions import AgentHooks, Extensions
from agentcal_desktop.store.tables import TaskRow, new_id, utc_now

_KEPT_PREVIEWS = 5


class Skills(Feature):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.folder = self.core.home.root / "skills"
        self._previews: dict[str, tuple[SkillPreview, Bundle]] = {}

    def extensions(self) -> Extensions:
        return Extensions(agent_hooks=[AgentHooks(skills=self._offer)])

    def names(self) -> list[str]:
        folders = (path for path in self.folder.glob("[!.]*") if path.is_dir())
        return sorted(path.name for path in folders if path.name.isprintable())

    def all(self) -> list[Skill]:
        """Lists the installed skills. Reads every file, so call it in a worker thread."""
        return [self._describe(name) for name in self.names()]

    def files(self, name: str) -> list[SkillFile]:
        return _shown(read_folder(self._path(name)))

    async def preview(self, given: SkillSource, caller: Caller = PERSON) -> SkillPreview:
        caller.require_trust("Installing a skill")
        source, commit = given.source.strip(), None
        if not (is_remote := is_address(source)):
            source = _absolute(source)
        if is_remote or given.commit:
            bundle, commit = await fetch(
                self.core.environment, source, given.commit or "HEAD", given.folder or ""
            )
        else:
            bundle = await asyncio.to_thread(read_folder, Path(source, given.folder or ""))
        preview = SkillPreview(
            id=new_id(),
            name=bundle.name,
            description=bundle.description,
            source=source,
            commit=commit,
            files=_shown(bundle),
            runs_by_itself=bundle.runs_by_itself,
            name_is_taken=(self.folder / bundle.name).exists(),
        )
        self._previews = dict([*self._previews.items(), (preview.id, (preview, bundle))][-_KEPT_PREVIEWS:])
        return preview

    async def install(self, preview_id: str, caller: Caller = PERSON) -> Skill:
        """Installs exactly the files that were previewed, even if their source has changed since."""
        caller.require_trust("Installing a skill")
        if preview_id not in self._previews:
            raise Invalid("preview_id: there is no such preview. Look at the skill's files again.")
        skill = await asyncio.to_thread(self._put, *self._previews[preview_id])
        with self.store.write(caller) as transaction:
            transaction.emit(SkillCreated(skill))
        return skill

    async def remove(self, name: str, caller: Caller = PERSON) -> None:
        caller.require_trust("Removing a skill")
        skill = await asyncio.to_thread(self._describe, self._path(name).name)
        bin_folder = Path(tempfile.mkdtemp(dir=self.folder, prefix="."))
        with self.store.write(caller) as transaction:
            self._path(name).rename(bin_folder / name)  # so that no run gets half a skill
            transaction.emit(SkillDeleted(skill))
        await asyncio.to_thread(shutil.rmtree, bin_folder)

    def _put(self, preview: SkillPreview, bundle: Bundle) -> Skill:
        self.folder.mkdir(exist_ok=True)
        receipt = {"source": preview.source, "commit": preview.commit, "installed_at": utc_now().isoformat()}
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
            made, target = Path(scratch, bundle.name), self.folder / bundle.name
            replace(bundle, files=bundle.files | {RECEIPT: Content(json.dumps(receipt).encode())}).write(made)
            try:
                made.rename(target)  # fails where there is anything to overwrite
            except OSError:
                if not target.exists():
                    raise
                raise Conflict(
                    "A skill named {name} is installed already. Remove it first.", name=bundle.name
                ) from None
        return self._describe(bundle.name)

    def _path(self, name: str) -> Path:
        if name not in self.names():
            raise NotFound("There is no skill named {name}.", name=name)
        return self.folder / name

    def _describe(self, name: str) -> Skill:
        skill = Skill(name=name, description="", path=str(self.folder / name))
        with suppress(OSError, ValueError, KeyError, TypeError):
            receipt = json.loads((self.folder / name / RECEIPT).read_bytes())
            installed_at = datetime.fromisoformat(receipt["installed_at"])
            skill = replace(
                skill, source=receipt["source"], commit=receipt["commit"], installed_at=installed_at
            )
        try:
            return replace(skill, description=read_folder(self.folder / name).description)
        except Invalid as fault:
            return replace(skill, problem=str(fault))

    async def _offer(self, task: TaskRow, run_folder: Path) -> Path | None:
        if not (wanted := self.names() if task.skills is None else list(dict.fromkeys(task.skills))):
            return None
        offered = run_folder / "library"
        faults = await asyncio.to_thread(self._copy, wanted, offered / "skills")
        for name, fault in faults.items():
            self.core.logs.note(task.id, f"The skill {name} is not offered. {fault}", "warn")
        return offered if len(faults) < len(wanted) else None

    def _copy(self, names: list[str], target: Path) -> dict[str, str]:
        """Copies the named skills, and gives the reason for each that could not be copied."""
        shutil.rmtree(target, ignore_errors=True)  # left by a launch that crashed
        faults = {}
        for name in names:
            try:
                read_folder(self._path(name)).write(target / name)
            except (Invalid, NotFound) as fault:
                faults[name] = str(fault)
        return faults


def _absolute(folder: str) -> str:
    with suppress(RuntimeError):  # ~ of an unknown user
        if (path := Path(folder).expanduser()).is_absolute():
            return str(path)
    raise Invalid("source: give a folder by its full path, or the address of a git repository.")


def _shown(bundle: Bundle) -> list[SkillFile]:
    return [
        SkillFile(path=path, size=len(content.data), executable=content.executable, text=_text(content.data))
        for path, content in bundle.files.items()
    ]


def _text(data: bytes) -> str | None:
    return None if b"\0" in data else data.decode(errors="replace")
