"""Carries edits back to the source text, whose line ends a Qt document does not keep."""

import re
from collections import Counter
from difflib import SequenceMatcher

BOM = "\ufeff"
_LINE_END = re.compile("(\r\n|[\r\n\u2029\ufdd0\ufdd1])")  # everything at which Qt starts a block


def lines_of(source: str) -> list[str]:
    return _LINE_END.split(source.lstrip(BOM))[::2]


def with_lines(source: str, lines: list[str]) -> str:
    """`source` edited to have these lines. Old lines keep their ends, and new ones get the usual end."""
    parts = _LINE_END.split(source.lstrip(BOM))
    old_lines, old_ends = parts[::2], parts[1::2]
    counts = Counter(old_ends)
    usual = "\r\n" if counts["\r\n"] > counts["\n"] else "\n"
    ends = [usual] * len(lines)
    old_ends.append(usual)
    if len(lines) == len(old_lines):
        ends = old_ends
    elif counts[usual] < counts.total():
        for _, old_from, old_to, new_from, new_to in SequenceMatcher(None, old_lines, lines).get_opcodes():
            kept = min(old_to - old_from, new_to - new_from)
            ends[new_from : new_from + kept] = old_ends[old_from : old_from + kept]
    ends[-1] = ""
    for number in range(len(lines) - 1):
        if ends[number] == "\r" and not lines[number + 1] and ends[number + 1] == "\n":
            ends[number] = "\r\n"  # or the two ends would read as one
    prefix = source[: len(source) - len(source.lstrip(BOM))]
    return prefix + "".join(line + end for line, end in zip(lines, ends, strict=True))
