"""A project's memory: one Markdown file an entry, which the person may also edit outside the app."""

import hashlib
import os
import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from agentcal_desktop.domain.memory import LONGEST_ENTRY, MemoryEntry, MemoryKind, Origin
from agentcal_desktop.domain.naming import first_line, workspace_name
from agentcal_desktop.domain.text import Text
from agentcal_desktop.home import Home
from agentcal_desktop.runner.files import write_atomic
from agentcal_desktop.store.tables import new_id

ID_PREFIX = "file-"
_SUFFIXES = (".md", ".markdown", ".txt")
_HEADER = re.compile(r"\s*---[ \t]*\n(\s*[\w-]+[ \t]*:.*?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^(origin|task|enabled)[ \t]*:[ \t]*(.*)$\n?", re.MULTILINE | re.IGNORECASE)
_SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


class ProjectFiles:
    def __init__(self, home: Home) -> None:
        self._root = home.root / "memory"

    def folder(self, project_id: str) -> Path:
        return self._root / workspace_name("project", project_id)

    def entries(self, project_id: str) -> list[MemoryEntry]:
        """Reads the project's entries, the newest first."""
        found = []
        with suppress(FileNotFoundError), os.scandir(self.folder(project_id)) as files:
            for file in files:
                if file.name.lower().endswith(_SUFFIXES) and not file.name.startswith(".") and file.is_file():
                    with suppress(FileNotFoundError):  # an editor is replacing the file
                        stat = file.stat()
                        found.append(
                            _read(project_id, file.path, stat.st_mtime_ns, stat.st_size, stat.st_ino)
                        )
        written = (entry for entry in found if entry.text or entry.problem)
        return sorted(written, key=lambda entry: (entry.updated_at, entry.id), reverse=True)

    def add(self, project_id: str, text: str, origin: Origin, task_id: str | None = None) -> MemoryEntry:
        folder = self.folder(project_id)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{workspace_name(f'{first_line(text)} note', new_id())}.md"
        return _write(project_id, path, text, {"origin": origin, "task": task_id or "", "enabled": "true"})

    def change(self, entry: MemoryEntry, text: str, enabled: bool) -> MemoryEntry:
        """Rewrites an entry's file, keeping any header fields that another program added."""
        path = Path(entry.path or "")
        header, _ = _split(path.read_text("utf-8-sig"))
        fields = {"origin": entry.origin, "task": entry.task_id or "", "enabled": str(enabled).lower()}
        return _write(entry.project_id or "", path, text, fields, _FIELD.sub("", header).strip("\n"))


def _write(project_id: str, path: Path, text: str, fields: dict[str, str], foreign: str = "") -> MemoryEntry:
    lines = [foreign, *(f"{name}: {first_line(value)}" for name, value in fields.items() if value)]
    header = "\n".join(filter(None, lines))
    write_atomic(path.resolve(), f"---\n{header}\n---\n{text.strip()}\n")
    stat = path.stat()
    return _read.__wrapped__(project_id, str(path), stat.st_mtime_ns, stat.st_size, stat.st_ino)


def _split(content: str) -> tuple[str, str]:
    header = _HEADER.match(content)
    return (header[1], content[header.end() :]) if header else ("", content)


@lru_cache(maxsize=8192)
def _read(project_id: str, path: str, modified_ns: int, _size: int, _inode: int) -> MemoryEntry:
    content, problem = "", None
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            content = file.read(2 * LONGEST_ENTRY)
    except UnicodeDecodeError:
        content = "\0"
    except PermissionError:
        problem = Text("This file cannot be read. Check its permissions.")
    header, text = _split(content)
    fields = {name.lower(): value.strip().strip("\"'") for name, value in _FIELD.findall(header)}
    enabled, origin = _SWITCH.get(fields.get("enabled", "true").lower()), fields.get("origin", "").lower()
    if "\0" in content:
        problem = Text("This file is not in UTF-8. Save it as UTF-8.")
    elif len(text.strip()) > LONGEST_ENTRY:
        problem = Text(
            "This file has more than {longest_entry:,} characters. Split it.", longest_entry=LONGEST_ENTRY
        )
    elif enabled is None:
        problem = Text('"enabled: {enabled}" in this file must be true or false.', enabled=fields["enabled"])
    return MemoryEntry(
        id=ID_PREFIX + hashlib.sha256(os.fsencode(f"{project_id}/{Path(path).name}")).hexdigest()[:20],
        kind=MemoryKind.PROJECT,
        text="" if problem else text.strip(),
        enabled=bool(enabled) and not problem,
        origin=Origin(origin) if origin in tuple(Origin) else Origin.FILE,
        updated_at=datetime.fromtimestamp(modified_ns / 1e9, UTC),
        project_id=project_id,
        task_id=fields.get("task"),
        path=os.fsencode(path).decode(errors="replace"),
        problem=problem,
    )
