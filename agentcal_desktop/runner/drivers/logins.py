"""How the person logs each CLI in, and which errors are the account's."""

import re

from agentcal_desktop.domain.text import Text

TESTED_VERSIONS = {"codex": "0.177.4", "claude": "2.1.358"}

# Servers report account errors under the statuses of other errors, so the text is matched. Only a CLI's error
# is matched, never the model's words.
_ACCOUNT_ERROR = re.compile(
    r"credit balance|out of (usage )?credits|credits (are )?(depleted|exhausted|required)"
    r"|insufficient[ _](quota|credit|balance|funds)|spend(ing)? (cap|limit)|billing[ _]hard[ _]limit"
    r"|billing (is not active|account)|specified (workspace )?API usage limits|payment (required|method)"
    r"|(organization|account|workspace) (has been|is) (disabled|deactivated|suspended|on hold)"
    r"|(subscription|plan) (has|is) (expired|ended|lapsed|inactive)",
    re.IGNORECASE,
)

_FIXES = {
    "codex": ("Codex", Text('Run "codex login" in a terminal, or correct its API key.')),
    "claude": ("Claude Code", Text('Run "claude auth login" in a terminal, or correct its API key.')),
    "gemini": ("Gemini CLI", Text('Run "gemini" in a terminal and sign in, or set GEMINI_API_KEY.')),
    "opencode": ("opencode", Text('Run "opencode auth login" in a terminal.')),
    "acp": (Text("The agent"), Text("Log in with its own program, in a terminal.")),
}


def cli_name(driver: str) -> str:
    return _FIXES[driver][0]


def logged_out(driver: str) -> str:
    name, fix = _FIXES[driver]
    return Text("{name} is not logged in. {fix}", name=name, fix=fix)


def is_account_error(error: str, status: int | None) -> bool:
    return status == 402 or bool(_ACCOUNT_ERROR.search(error))


def version_in(text: str) -> str | None:
    found = re.search(r"\d+\.\d+[\w.+-]*", text)
    return found[0] if found else None


def too_old(driver: str, version: str | None) -> str | None:
    """Gives the advice to update if the CLI is older than the tested version.

    Call this only after the CLI has misbehaved: an older CLI that works is left alone.
    """
    tested = TESTED_VERSIONS.get(driver)
    if not (version and tested) or _numbers(version) >= _numbers(tested):
        return None
    return Text(
        "{name} {version} is too old. Update it to {tested} or later.",
        name=cli_name(driver),
        version=version,
        tested=tested,
    )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
