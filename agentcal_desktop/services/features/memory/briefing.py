"""Chooses the memory entries for a run's prompt, and formats them."""

from collections.abc import Sequence
from functools import cache

from agentcal_desktop.domain.memory import MemoryEntry, MemoryKind, UsedEntry
from agentcal_desktop.domain.memory_text import passages, relevance
from agentcal_desktop.domain.naming import first_line
from agentcal_desktop.services.tasks import prompts

# A bonus by kind: among entries that share no word with the task, these kinds matter most often.
_HEAD_START = {MemoryKind.PREFERENCE: 0.5, MemoryKind.PROJECT: 0.25, MemoryKind.LESSON: 0}

_template = cache(prompts.template)


def choose(
    query: str, summaries: Sequence[MemoryEntry], standing: Sequence[MemoryEntry], budget: int
) -> list[UsedEntry]:
    """Picks entries whose `worded` text fits `budget`. Summaries get half, or all if they are alone."""
    parts = [UsedEntry(entry.id, entry.kind, text) for entry in standing for text in passages(entry.text)]
    scores = relevance(query, [part.text for part in parts])
    ranked = sorted(range(len(parts)), key=lambda n: -scores[n] - _HEAD_START[parts[n].kind])
    told = [
        UsedEntry(one.id, one.kind, f"[{first_line(one.task_title or '')[:80]}] {one.text}")
        for one in summaries
    ]
    chosen = _fill([], told, budget // 2 if parts else budget)
    return _fill(chosen, [parts[n] for n in ranked], budget)


def _fill(chosen: list[UsedEntry], candidates: Sequence[UsedEntry], budget: int) -> list[UsedEntry]:
    left = budget - len(worded(chosen))
    for candidate in candidates:
        if len(candidate.text) + 2 < left and (size := len(worded([*chosen, candidate]))) <= budget:
            chosen, left = [*chosen, candidate], budget - size
    return chosen


def worded(chosen: Sequence[UsedEntry]) -> str:
    sections = []
    for kind in (MemoryKind.PREFERENCE, MemoryKind.PROJECT, MemoryKind.LESSON):
        if items := ["- " + one.text.replace("\n", "\n  ") for one in chosen if one.kind is kind]:
            sections.append("\n".join([_template(f"memory_{kind}"), *items]))
    if told := [one.text for one in chosen if one.kind is MemoryKind.SUMMARY]:
        sections.append(prompts.quoted("\n\n".join(told), "the summaries of earlier runs"))
    return "\n\n".join(sections)
