"""Whole-log passes over a task's JSONL files: where tool output lies, and which lines match a search.

Both read bytes in blocks and decode only the few lines that matter. They may run in a worker thread.
"""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path

from agentcal_desktop.domain.logs import Fold, Place

BLOCK_BYTES = 1 << 18  # small enough that a worker never holds the interpreter for long
# The runner writes "kind" first. A quote inside a text is escaped, so text cannot look like this.
NOT_OUTPUT = re.compile(rb'\{"kind": ?"(?!output")(tool")?')


def blocks(path: Path, offset: int = 0) -> Iterator[bytes]:
    """Yields a file in blocks of whole lines: the runner may be half way through writing the last line."""
    try:
        file = path.open("rb")
    except FileNotFoundError:  # the run has not written yet, or the task was just deleted
        return
    with file:
        file.seek(offset)
        while block := file.read(BLOCK_BYTES) + file.readline():
            yield block[: block.rfind(b"\n") + 1]
            if not block.endswith(b"\n"):
                return


def outline(files: Sequence[Path], place: Place, until: int) -> tuple[list[Fold], Place]:
    """Gives the folds from `place` to line `until`. The first may extend the previous call's last fold."""
    folds: list[Fold] = []
    number, offset, lines, call = place.file, place.offset, place.lines, place.open_call

    def close(last_seq: int) -> None:
        if call is not None and last_seq > call:
            folds.append(Fold(call, last_seq - call))

    while number < len(files) and lines < until:
        for block in blocks(files[number], offset):
            if block.count(b"\n") > until - lines:
                block = block[: len(block) - len(block.split(b"\n", until - lines)[-1])]
            counted = 0
            for match in NOT_OUTPUT.finditer(block):
                lines += block.count(b"\n", counted, match.start())
                counted = match.start()
                close(lines)
                call = lines + 1 if match[1] else None
            lines += block.count(b"\n", counted)
            offset += len(block)
            if lines >= until:
                break
        if lines >= until or number == len(files) - 1:
            break
        close(lines)
        number, offset, call = number + 1, 0, None
    close(lines)
    return folds, Place(number, offset, lines, call)


def _text(line: bytes) -> str:
    try:
        return str(json.loads(line)["text"])
    except (ValueError, KeyError, TypeError):  # torn by a crash
        return line.decode(errors="replace")


def search(files: Sequence[Path], query: str, cancelled: threading.Event | None = None) -> list[int]:
    """Gives the seq of every line whose text contains `query`, whatever the case."""
    wanted = query.lower()
    # Plain ASCII is stored as it is typed, so lines without those bytes need no decoding.
    clue = max(re.findall(r"[ !#-\[\]-~]+", wanted), key=len, default="").encode()
    found: list[int] = []
    lines = 0
    for path in files:
        for block in blocks(path):
            if cancelled and cancelled.is_set():
                return []
            if clue in block.lower():
                for seq, line in enumerate(block.split(b"\n")[:-1], lines + 1):
                    if clue in line.lower() and wanted in _text(line).lower():
                        found.append(seq)
            lines += block.count(b"\n")
    return found


def plain_text(files: Sequence[Path], spans: Sequence[range]) -> str:
    """Gives the texts of the lines whose seq is in one of `spans`, which must be in order."""
    texts: list[str] = []
    first = 1
    for path in files:
        for block in blocks(path):
            end = first + block.count(b"\n")
            if wanted := [span for span in spans if span.start < end and span.stop > first]:
                lines = block.split(b"\n")[:-1]
                for span in wanted:
                    texts.extend(map(_text, lines[max(span.start - first, 0) : span.stop - first]))
            first = end
    return "\n".join(texts)
