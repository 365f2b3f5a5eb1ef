"""The user's settings for their package managers: the registries that they name, and copies without logins."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

# Settings files by their path in a home folder, each with the variable that may move the file. The variables
# in `_FOLDERS` move the folder that a path begins with.
_FILES = {
    ".npmrc": "NPM_CONFIG_USERCONFIG",
    ".config/pip/pip.conf": "PIP_CONFIG_FILE",
    ".config/uv/uv.toml": "UV_CONFIG_FILE",
    ".config/go/env": "GOENV",
    **dict.fromkeys((".yarnrc", ".yarnrc.yml", ".config/pnpm/rc", ".bunfig.toml", ".pip/pip.conf"), ""),
    **dict.fromkeys((".config/pypoetry/config.toml", ".cargo/config.toml", ".cargo/config", ".gemrc"), ""),
    **dict.fromkeys((".condarc", ".bundle/config", "Library/Preferences/pnpm/rc"), ""),
    **{
        f"Library/Application Support/{name}": ""
        for name in ("pip/pip.conf", "pypoetry/config.toml", "go/env")
    },
}
_FOLDERS = {".config": "XDG_CONFIG_HOME", ".cargo": "CARGO_HOME"}
_SYSTEM_FILES = ("/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml", "/etc/npmrc")
MOVING_VARIABLES = {*filter(None, _FILES.values()), *_FOLDERS.values()}

_NAMES_REGISTRY = re.compile(
    r"(PIP|UV|NPM_CONFIG|PNPM_CONFIG|YARN|BUN|COREPACK|CARGO|POETRY)_.*(INDEX|REGISTRY|URL|LINKS).*|GOPROXY",
    re.IGNORECASE,
)
_URL = re.compile(
    r"(https?)://(?:[^/@\s]*@)?([\w.-]+|\[[0-9a-f:]+\])(?::(\d{1,5}))?", re.IGNORECASE | re.ASCII
)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/@\s]*:[^/@\s]*@|(?:(?<=http://)|(?<=https://))[^/@\s]+@")
_KEY = r"""^[ \t]*["']?(?:[^\s=#;]*?(?:{})[^\s=/]*?)["']?(?:[ \t]*=|:(?=\s)|[ \t]+(?="))[ \t]*(.*)\n?"""
_SECRET_LINE = re.compile(
    _KEY.format("auth|token|passw|secret|username|^BUNDLE_\\w+__[A-Z]{2,4}\\b"), re.I | re.M
)
_INLINE_SECRET = re.compile(r"""(?i)\b(token|password|username) *= *(?:"[^"]*"|'[^']*')""")
_PROXY_LINE = re.compile(r"""^[ \t]*(?:https?-?)?proxy[ \t]*[=: ][ \t]*["']?([^\s"']*).*\n?""", re.I | re.M)
_CERTIFICATE_LINE = re.compile(
    r"""(?im)^[ \t]*(?:cafile|cert|cainfo|httpsCaFilePath)[ \t]*[=: ][ \t]*["']?(/[^"'\n]*)"""
)
# These settings name the user's own folders, which confined code cannot write.
_CACHE_LINE = re.compile(
    r"^[ \t]*(?:cache|(?:cache|store|target)-?(?:dir|folder)|globalFolder|GO(?:MOD)?CACHE|GOPATH)[ \t]*[=: ].*\n?",
    re.I | re.M,
)


def settings(environment: Mapping[str, str]) -> dict[str, Path]:
    """Gives the settings files that exist, by their usual path in a home folder."""
    found = {}
    for place, variable in _FILES.items():
        top, _, rest = place.partition("/")
        moved = environment.get(_FOLDERS.get(top, ""))
        usual = Path(moved, rest) if moved else Path(environment.get("HOME") or Path.home(), place)
        path = Path(environment.get(variable) or environment.get(variable.lower()) or usual)
        if path.is_file():
            found[place] = path
    return found


def for_sandbox(file: Path, with_logins: bool) -> str:
    """Gives a settings file's text for the sandbox, without caches or the proxy, which the gateway replaces."""
    text = _CACHE_LINE.sub("", _PROXY_LINE.sub("", _read(file)))
    return text if with_logins else without_login(_INLINE_SECRET.sub(r'\1 = ""', _SECRET_LINE.sub("", text)))


def without_login(text: str) -> str:
    """Takes the name and password out of each URL."""
    return _LOGIN_IN_URL.sub("", text)


def registries(environment: Mapping[str, str]) -> list[tuple[str, int]]:
    """Gives the host and port of each registry that the user's settings name."""
    files = [*settings(environment).values(), *filter(Path.is_file, map(Path, _SYSTEM_FILES))]
    chosen = [value for name, value in environment.items() if names_registry(name)]
    return places_in([*chosen, *(_PROXY_LINE.sub("", _read(file)) for file in files)])


def names_registry(variable: str) -> bool:
    return bool(_NAMES_REGISTRY.fullmatch(variable))


def places_in(texts: Iterable[str]) -> list[tuple[str, int]]:
    """Gives the hosts and ports of the URLs in these settings, outside their comments."""
    found = (
        (host.lower(), int(port or (443 if scheme.lower() == "https" else 80)))
        for text in texts
        for scheme, host, port in _URL.findall(re.sub(r"(?m)(^|\s)[#;].*", "", text))
    )
    return [place for place in dict.fromkeys(found) if 0 < place[1] <= 65_535]


def certificates(environment: Mapping[str, str]) -> list[str]:
    """Gives the certificate files that the settings name, such as a workplace's own authorities."""
    return [
        path for file in settings(environment).values() for path in _CERTIFICATE_LINE.findall(_read(file))
    ]


def proxy(environment: Mapping[str, str]) -> str:
    """Gives a proxy that the user set for a package manager rather than in the environment, or ""."""
    found = (url for file in settings(environment).values() for url in _PROXY_LINE.findall(_read(file)))
    return next((url for url in found if ":" in url), "")


def _read(file: Path) -> str:
    return file.read_text("utf-8-sig", errors="replace")
