"""The compilers, interpreters and certificates that lie in hidden folders, and that confined code needs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

# Version managers' folders in the user's home, which they find through HOME. Where a manager downloads more
# versions, only the folder's children are listed.
MANAGED = (
    *(".pyenv", ".rbenv", ".nodenv", ".goenv", ".jenv", ".nvm", ".volta", ".asdf", ".fnm", ".rvm", ".ghcup"),
    *(".sdkman/candidates", ".rustup/toolchains/*", ".local/share/uv/python/[!.]*", ".local/share/uv/tools"),
    *(
        ".local/share/mise",
        ".local/lib",
        "Library/Python",
        ".local/share/fnm",
        ".tool-versions",
        ".python-version",
    ),
    ".local/state/mise/trusted-configs",
)
_NAMED_BY = (
    *("JAVA_HOME", "GOROOT", "RUSTUP_HOME", "PYENV_ROOT", "RBENV_ROOT", "NVM_DIR", "VOLTA_HOME", "PNPM_HOME"),
    *(
        "ASDF_DATA_DIR",
        "MISE_DATA_DIR",
        "ANDROID_HOME",
        "DOTNET_ROOT",
        "CONDA_PREFIX",
        "UV_PYTHON_INSTALL_DIR",
    ),
    *(
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
        "NODE_EXTRA_CA_CERTS",
        "REQUESTS_CA_BUNDLE",
        "CURL_CA_BUNDLE",
        "PIP_CERT",
    ),
    *("GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "PIP_FIND_LINKS"),
)
# The folders of an installation to show. Not `share` or `etc`: in ~/.local and in conda, those hold logins.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "ssl/cacert.pem")
_SDK_MARKERS = ("go.env", "release")  # Go and Java need all of their folder
_MOST_LINKS = 8


def managed(home: Path) -> list[Path]:
    return [path for pattern in MANAGED for path in home.glob(pattern)]


def installed(environment: Mapping[str, str], home: Path) -> list[Path]:
    named = [Path(value) for name in _NAMED_BY if os.path.isabs(value := environment.get(name, ""))]  # noqa: PTH117
    found = [*managed(home), *named]
    for folder in filter(Path.is_absolute, map(Path, environment.get("PATH", "").split(os.pathsep))):
        with suppress(OSError):
            found += _needed_for_path_folder(folder, folder.stat().st_mtime_ns)
    return found


def of_programs(programs: Iterable[str | Path]) -> Iterator[Path]:
    """Yields each program, and the installations that its links lead through."""
    for program in map(Path, programs):
        for _ in range(_MOST_LINKS):
            yield from (program, *_installation(program.parent))
            # A link such as `current` lies beside the versions that it chooses between.
            links = (folder for folder in program.parents if folder.is_symlink())
            yield from (link.parent for link in links if link.resolve().parent == link.parent.resolve())
            if not program.is_symlink():
                break
            program = Path(os.path.normpath(program.parent / program.readlink()))


@lru_cache(maxsize=256)
def _needed_for_path_folder(folder: Path, _changed_at: int) -> list[Path]:
    """Lists a folder on the PATH and what its programs need. System folders lead nowhere hidden."""
    if folder.parts[1:2] in (("usr",), ("bin",), ("sbin",)) and folder.parts[2:3] != ("local",):
        return []
    with os.scandir(folder) as entries:
        links = [entry.path for entry in entries if entry.is_symlink()]
    return list(dict.fromkeys([folder, *_installation(folder), *of_programs(links)]))


def _installation(folder: Path) -> list[Path]:
    if "node_modules" in folder.parts:
        return [Path(*folder.parts[: folder.parts.index("node_modules") + 1])]
    if folder.name != "bin":
        return []
    if any(folder.with_name(name).is_file() for name in _SDK_MARKERS):
        return [folder.parent]
    parts = [part for name in _PARTS if (part := folder.parent / name).exists()]
    with suppress(OSError, KeyError, ValueError):  # a virtual environment names its Python
        lines = folder.with_name("pyvenv.cfg").read_text("utf-8").splitlines()
        python = Path(
            {name.strip(): value.strip() for name, _, value in (line.partition("=") for line in lines)}[
                "home"
            ]
        )
        parts += [part for name in _PARTS if (part := python.parent / name).exists()]
    return parts
