"""Which shell commands may run unasked where there is no sandbox. What is not understood is not allowed."""

import re
import shlex

_GIT_READS = {"status", "diff", "log", "show", "blame", "grep", "ls-files", "rev-parse", "merge-base"}
_GIT_WRITES = {"add", "commit", "mv", "rm", "restore", "merge", "rebase", "cherry-pick", "revert"}
# Options that run a program, or read or write a file anywhere. Git accepts abbreviations.
_UNSAFE_GIT_OPTION = re.compile(r"--(ou|op|ex|no-i|cont(e|$)|fil|pathspec|str)|-[a-zA-Z]*[xOF]")
_READERS = {"cat", "ls", "pwd", "head", "tail", "wc", "nl", "grep", "rg"}
# Options that run a program, and words that the shell or the program may turn into a path elsewhere.
_UNSAFE_READ_ARGUMENT = re.compile(r"^--(pre|hostname)|^-.*/|^~|(^|/)\.[*?[]")
_QUOTED_HEREDOC = re.compile(r"\"\$\(cat <<'(\w+)'\n(?:(?!\1).*\n)*\1\n\s*\)\"")
_OPERATORS = ";&|<>()\n"
_SEPARATORS = {";", "&&", "||", "|", "\n"}
_HAS_SUBCOMMANDS = {"git", "npm", "pnpm", "yarn", "bun", "pip", "uv", "poetry", "cargo", "go", "make", "gem"}
_SUBCOMMAND = re.compile(r"(?!(run|exec|dlx|x|tool)$)[a-z][a-z-]*")  # excludes those that run any program


def is_allowed(command: str, allowed_commands: list[str], *, read_only: bool = False) -> bool:
    if not read_only and command.strip() in map(str.strip, allowed_commands):
        return True
    subcommands = _GIT_READS if read_only else _GIT_READS | _GIT_WRITES
    known = [] if read_only else [part for allowed in allowed_commands for part in _parts(allowed)]
    parts = _parts(command)
    return bool(parts) and all(
        _is_git(words, subcommands) or any(words[: len(start)] == start for start in known) for words in parts
    )


def looked_at(command: str) -> list[str] | None:
    """Gives the words that may be paths if the command only reads and searches, and otherwise None.

    Codex has no other way to read files.
    """
    parts = _parts(command)
    arguments = [word for words in parts for word in words[1:]]
    if not parts or not all(map(_only_reads, parts)) or any(map(_UNSAFE_READ_ARGUMENT.search, arguments)):
        return None
    return [".", *arguments]


def _only_reads(words: list[str]) -> bool:
    match words:
        case ["sed", "-n", lines, *files]:
            return bool(re.fullmatch(r"\d+(,\d+)?p", lines)) and not any(f.startswith("-") for f in files)
    return words[0] in _READERS


def likeness(command: str) -> str:
    """Gives the key that similar commands share: `npm install left-pad` gives `npm install`.

    Any less plain command is its own key.
    """
    match _parts(command):
        case [[program, subcommand, *_]] if program in _HAS_SUBCOMMANDS and _SUBCOMMAND.fullmatch(subcommand):
            return f"{program} {subcommand}"
    return command


def _is_git(words: list[str], subcommands: set[str]) -> bool:
    match words:
        case ["git", "branch", "--show-current"]:
            return True
        case ["git", "--no-pager", subcommand, *rest] | ["git", subcommand, *rest]:
            return subcommand in subcommands and not any(map(_UNSAFE_GIT_OPTION.match, rest))
    return False


def _parts(command: str) -> list[list[str]]:
    """Splits a command line into the words of each simple command.

    Gives an empty list if the line has a substitution, a redirection or a subshell.
    """
    command = _QUOTED_HEREDOC.sub("message", command).replace(" 2>&1", "").strip()
    if re.search(r"[$`]|\\\n|\{[^}]*,", command):
        return []
    lexer = shlex.shlex(command, posix=True, punctuation_chars=_OPERATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    try:
        words = list(lexer)
    except ValueError:
        return []
    parts: list[list[str]] = [[]]
    for word in words:
        if word in _SEPARATORS:
            parts.append([])
        elif word.startswith("#") or (word and not word.strip(_OPERATORS)):
            return []
        else:
            parts[-1].append(word)
    return [part for part in parts if part]
