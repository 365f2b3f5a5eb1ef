"""How the person logs each CLI in."""

_FIXES = {
    "codex": ("Codex", 'Run "codex login" in a terminal, or correct its API key.'),
    "claude": ("Claude Code", 'Run "claude auth login" in a terminal, or correct its API key.'),
    "gemini": ("Gemini CLI", 'Run "gemini" in a terminal and sign in, or set GEMINI_API_KEY.'),
    "opencode": ("opencode", 'Run "opencode auth login" in a terminal.'),
    "acp": ("The agent", "Log in with its own program, in a terminal."),
}


def cli_name(driver: str) -> str:
    return _FIXES[driver][0]


def logged_out(driver: str) -> str:
    name, fix = _FIXES[driver]
    return f"{name} is not logged in. {fix}"
