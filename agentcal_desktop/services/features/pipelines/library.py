"""Roles and templates: TOML files that come with AgentCal, and the user's own, which override them by name."""

import re
import shutil
import tomllib
from itertools import count
from pathlib import Path
from typing import Generic, TypeVar

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.pipelines import LibraryFile
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.features.pipelines.specs import Role, Template

Spec = TypeVar("Spec", Role, Template)

_LARGEST_FILE = 1 << 20


class TomlLibrary(Generic[Spec]):
    """The TOML files of one kind. They are read on each use, so an edit applies to the next pipeline."""

    def __init__(self, kind: type[Spec], shipped: Path, own: Path) -> None:
        self._kind: type[Spec] = kind
        self._shipped = shipped
        self.folder = own

    def __contains__(self, name: str) -> bool:
        return _plain(name) in self._paths()

    def entries(self) -> list[LibraryFile]:
        entries = []
        for name, path in self._paths().items():
            title, description, problem = name, "", None
            try:
                spec = self.read(name)
                title, description = spec.title, spec.identity if isinstance(spec, Role) else spec.description
            except Invalid as error:
                problem = str(error)
            is_own = path.parent == self.folder
            # The user's copy of a shipped file is translated for as long as it keeps the shipped words.
            if (self._shipped / path.name).exists():
                title, description = Text.known(title), Text.known(description)
            entries.append(
                LibraryFile(
                    name=name,
                    title=title,
                    description=description,
                    path=str(path),
                    is_own=is_own,
                    problem=problem,
                )
            )
        return entries

    def path(self, name: str) -> Path:
        paths = self._paths()
        if _plain(name) not in paths:
            if self._kind is Role:
                raise Invalid('There is no role "{name}". There are: {names}.', name=name, names=paths)
            raise Invalid('There is no template "{name}". There are: {names}.', name=name, names=paths)
        return paths[_plain(name)]

    def read(self, name: str) -> Spec:
        path = self.path(name)
        try:
            if path.stat().st_size > _LARGEST_FILE:
                raise Invalid("it is larger than 1 MB.")
            return self._kind.parse(tomllib.loads(path.read_text("utf-8-sig")))
        except UnicodeDecodeError:
            raise Invalid("{path}: it is not in UTF-8. Save it again in that encoding.", path=path) from None
        except (OSError, tomllib.TOMLDecodeError, Invalid) as error:
            raise Invalid("{path}: {error}", path=path, error=error) from None

    def editable(self, name: str) -> Path:
        """Gives the path of the user's own version of a file, copying the shipped file if there is none."""
        path = self.path(name)
        if path.parent != self.folder:
            self.folder.mkdir(exist_ok=True)
            return Path(shutil.copyfile(path, self.folder / path.name))
        return path

    def copy(self, name: str) -> Path:
        """Copies a file into the user's folder under an unused name, and gives the path."""
        path = self.path(name)
        stem = next(free for number in count(2) if (free := f"{path.stem}-{number}") not in self)
        self.folder.mkdir(exist_ok=True)
        return Path(shutil.copyfile(path, self.folder / f"{stem}.toml"))

    def _paths(self) -> dict[str, Path]:
        files = (path for folder in (self._shipped, self.folder) for path in sorted(folder.glob("[!.]*")))
        return {_plain(path.stem): path for path in files if path.suffix.lower() == ".toml"}


def _plain(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.casefold()))
