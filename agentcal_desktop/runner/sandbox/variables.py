"""Which environment variables confined code does not see."""

import re
from collections.abc import Collection, Mapping

from agentcal_desktop.runner.sandbox.package_managers import MOVING_VARIABLES, without_login

_SECRET_NAME = re.compile(
    r"KEY|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|WEBHOOK|COOKIE|(^|_)(AUTH|PASS|PAT|DSN|JWT|BEARER)($|_)|._PWD$"
    r"|AUTHORIZATION|HEADERS$|CONNECTION_?STRING|^(BW|OP)_SESSION",
    re.IGNORECASE,
)
_NO_SECRET = re.compile(r"GIT_CONFIG_KEY_\d+|TOKENIZERS_PARALLELISM|PYTHON_KEYRING_BACKEND|SSH_AUTH_SOCK")
_SECRET_VALUE = re.compile(r"PRIVATE KEY-----|^(gh[pousr]_|github_pat_|glpat-|sk-|xox[abp]-|AKIA)[\w-]{16,}$")
# These variables lead to the user's session, to the user's own caches, or round the gateway.
_LEADS_OUT = re.compile(
    r"SSH_AUTH_SOCK|SSH_AGENT_PID|GPG_AGENT_INFO|DBUS_SESSION_BUS_ADDRESS|(WAYLAND_)?DISPLAY|XAUTHORITY|TMUX"
    r"|XDG_\w+_HOME|XDG_RUNTIME_DIR|ZDOTDIR|BASH_ENV|ENV|VIRTUAL_ENV|TE?MP|GO(PATH|BIN|CACHE|MODCACHE)"
    r"|CARGO_TARGET_DIR|GRADLE_USER_HOME|PRE_COMMIT_HOME|COREPACK_HOME|HF_HOME|PNPM_HOME|GIT_CONFIG_GLOBAL"
    r"|\w+_CACHE(_DIR|_FOLDER)?|(\w*_)?(NO_?)?PROXY",
    re.IGNORECASE,
)


def is_secret(name: str, value: str) -> bool:
    looks_secret = _SECRET_NAME.search(name) or _SECRET_VALUE.search(value) or without_login(value) != value
    return bool(looks_secret and not _NO_SECRET.fullmatch(name))


def secret_names(environment: Mapping[str, str]) -> list[str]:
    return [name for name, value in environment.items() if is_secret(name, value)]


def hidden_names(environment: Mapping[str, str], allowed: Collection[str]) -> list[str]:
    return [
        name
        for name, value in environment.items()
        if name not in allowed
        if is_secret(name, value) or _LEADS_OUT.fullmatch(name) or name.upper() in MOVING_VARIABLES
    ]
