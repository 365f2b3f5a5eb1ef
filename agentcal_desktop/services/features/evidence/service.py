"""Lists and reads a task's evidence. An agent wrote these files, so only plain files in their folder count.

Every method may be called from a worker thread.
"""

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from agentcal_desktop.domain.diffs import shown_path
from agentcal_desktop.domain.errors import Conflict, NotFound
from agentcal_desktop.domain.evidence import EvidenceFile, EvidenceKind
from agentcal_desktop.domain.landing import LeftOutReason
from agentcal_desktop.services.core import Feature
from agentcal_desktop.services.git.checkouts import untrusted
from agentcal_desktop.store.tables import TaskRow
from agentcal_desktop.store.transaction import children

MOST_FILES = 200
_MOST_ENTRIES = 2000  # that are looked at in one folder
# Left-out files are mostly build output. A path like these says that a person is meant to see the file.
_FOR_A_PERSON = re.compile(r"screenshot|evidence|report|test-results|coverage|htmlcov", re.IGNORECASE)
_WRITTEN_BY_AGENT = (LeftOutReason.IGNORED, LeftOutReason.TOO_LARGE, LeftOutReason.HOOK)


@dataclass(frozen=True)
class _Found:
    record: EvidenceFile
    root: Path  # AgentCal's own folder, below which no link is followed
    path: str


class Evidence(Feature):
    def of(self, task_id: str) -> list[EvidenceFile]:
        """Gives the task's files, with those of its stages or of the attempt that was picked."""
        return [found.record for found in self._find(task_id)]

    def read(self, task_id: str, file_id: str) -> bytes:
        found = self._one(task_id, file_id)
        largest = found.record.kind.largest
        try:
            with untrusted.open_inside(found.root, found.path) as file:
                data = file.read(largest + 1)
        except OSError:
            raise NotFound("The task has no such file of evidence.") from None
        if len(data) > largest:
            raise Conflict("{name} is too large to show.", name=found.record.name)
        return data

    def location(self, task_id: str, file_id: str) -> str:
        found = self._one(task_id, file_id)
        return str(found.root / found.path)

    def _one(self, task_id: str, file_id: str) -> _Found:
        if found := next((one for one in self._find(task_id) if one.record.id == file_id), None):
            return found
        raise NotFound("The task has no such file of evidence.")

    def _find(self, task_id: str) -> list[_Found]:
        self.core.tasks.get(task_id)
        with self.store.read() as session:
            task = session.get_one(TaskRow, task_id)
            stages = children(session, task_id) if task.kind.has_stages else []
            picked = (
                session.get(TaskRow, task.picked_id) if task.kind.has_attempts and task.picked_id else None
            )
        owners = [*filter(None, [picked]), task, *stages]
        found = (
            one for owner in owners for one in self._left_by(owner, is_stage=owner not in (task, picked))
        )
        return list(islice(found, MOST_FILES))

    def _left_by(self, task: TaskRow, is_stage: bool) -> Iterator[_Found]:
        def described(root: Path, path: str, name: str, is_left_out: bool) -> Iterator[_Found]:
            with suppress(OSError):
                facts = (root / path).lstat()
                if stat.S_ISREG(facts.st_mode):
                    record = EvidenceFile(
                        id=hashlib.sha256(os.fsencode(f"{task.id}/{is_left_out}/{name}")).hexdigest()[:20],
                        name=shown_path(name),
                        kind=EvidenceKind.of(name),
                        size=facts.st_size,
                        modified_at=datetime.fromtimestamp(min(max(facts.st_ctime, 0), 1 << 33), UTC),
                        task_id=task.id,
                        stage=task.title if is_stage else None,
                        is_left_out=is_left_out,
                    )
                    yield _Found(record, root, path)

        folder = self.core.home.evidence(task.id)
        for path in _presentable(_files(folder.parent, folder.name)):
            yield from described(folder.parent, path, path.partition("/")[2], False)
        tree = self.core.workspaces.tree(task)
        roots = [
            tree.kept if tree else self.core.home.left_out(task.id),
            *([Path(task.worktree_path)] if task.worktree_path else []),
        ]
        left_out = {
            path: root
            for entry, reason in (task.left_out or {}).items()
            if reason in _WRITTEN_BY_AGENT and _is_for_a_person(entry)
            for root in reversed(roots)
            for path in _files(root, entry.rstrip("/"))
            if EvidenceKind.of(path) is not EvidenceKind.OTHER
        }
        for path in _presentable(list(left_out)):
            yield from described(left_out[path], path, path, True)


def _is_for_a_person(path: str) -> bool:
    is_loose_picture = "/" not in path and EvidenceKind.of(path) is EvidenceKind.IMAGE
    return is_loose_picture or bool(_FOR_A_PERSON.search(path))


def _files(root: Path, start: str) -> list[str]:
    """Lists what is at or under `start`, but no folder, and nothing hidden or behind a link."""
    if not os.path.lexists(root / start) or os.path.realpath(root / start) != str(root.resolve() / start):
        return []
    found, folders, room = list[str](), [start], _MOST_ENTRIES
    while folders and room > 0:
        folder = folders.pop(0)
        try:
            with os.scandir(root / folder) as entries:
                for entry in islice(entries, room):
                    room -= 1
                    if not entry.name.startswith("."):
                        (folders if entry.is_dir(follow_symlinks=False) else found).append(
                            f"{folder}/{entry.name}"
                        )
        except NotADirectoryError:
            found.append(folder)
        except OSError:
            continue
    return found


def _presentable(paths: list[str]) -> list[str]:
    """Sorts paths as a person would, with shot-2 before shot-10. A site in a folder counts as its first page."""
    sites = [path.removesuffix("index.html") for path in paths if path.endswith("/index.html")]
    sites = [site for site in sites if site != "evidence/"]

    def is_shown(path: str) -> bool:
        outermost = min((site for site in sites if path.startswith(site)), key=len, default=None)
        return outermost is None or path == f"{outermost}index.html"

    return sorted(
        filter(is_shown, paths), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(12), path.lower())
    )
