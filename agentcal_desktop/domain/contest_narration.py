"""Joins a contest's own conversation, that of its picked attempt, and the steps to the pick."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from agentcal_desktop.domain.conversations import Abandoned, Entry, Judgement, Pick, Ranking, Sent, Turn


def weave(
    began: datetime, own: Sequence[Entry], picked: Sequence[Entry], steps: Sequence[Sent | Ranking | Pick]
) -> list[Entry]:
    """`steps` are the messages to all, the rankings, and the picks in the order in which they were made."""
    picks = [step for step in steps if isinstance(step, Pick)]
    standing = picks[-1].attempt if picks else None
    told = [(moment, entry, None) for moment, entry in _timed(began, [*map(_borrowed, picked)])]
    known = {one.id for entry in picked for one in (entry.moments if isinstance(entry, Turn) else [entry])}
    timed: list[tuple[datetime, Entry, int | None]] = [
        *((step.created_at, step, None) for step in steps if step.id not in known),
        *told,
    ]
    for moment, entry in _timed(began, own):
        then = next(
            (one.attempt for one in reversed(picks) if one.attempt and one.created_at <= moment), None
        )
        timed.append((moment, entry, then.number if then and then != standing else None))
    woven: list[Entry] = []
    for _, entry, dropped in sorted(timed, key=lambda one: one[0]):
        if dropped is None or isinstance(entry, Abandoned | Ranking | Pick):
            woven.append(entry)
        elif woven and isinstance(last := woven[-1], Abandoned) and last.attempt == dropped:
            last.entries.append(entry)
        else:
            woven.append(Abandoned(id=f"abandoned-{entry.id}", entries=[entry], attempt=dropped))
    return woven


def _borrowed(entry: Entry) -> Entry:
    """An attempt's runs are numbered like the contest's, and their lines are in another log."""
    if isinstance(entry, Turn) and entry.run:
        return replace(entry, id=f"{entry.run.task_id}-{entry.id}", first_line=None)
    return entry if isinstance(entry, Sent) else replace(entry, id=f"attempt-{entry.id}")


def _timed(moment: datetime, entries: Sequence[Entry]) -> Iterator[tuple[datetime, Entry]]:
    """An entry with no time of its own stays behind the one before it."""
    for entry in entries:
        if isinstance(entry, Turn) and entry.run:
            moment = max(moment, entry.run.started_at)
        elif isinstance(entry, Sent | Judgement):
            moment = max(moment, entry.created_at)
        yield moment, entry
