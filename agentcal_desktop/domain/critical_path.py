"""The chain of dependent work that no number of agents can shorten."""

from collections.abc import Iterable, Mapping
from graphlib import TopologicalSorter


def critical_path(minutes: Mapping[str, float], parents: Mapping[str, Iterable[str]]) -> list[str]:
    """Gives the longest chain of two or more tasks, in running order. Only tasks in `minutes` count."""
    known = {task: [parent for parent in parents.get(task, ()) if parent in minutes] for task in minutes}
    reach: dict[str, float] = {}
    previous: dict[str, str] = {}
    for task in TopologicalSorter(known).static_order():
        reach[task] = minutes[task]
        if known[task]:
            previous[task] = max(known[task], key=reach.__getitem__)
            reach[task] += reach[previous[task]]
    if not previous:
        return []
    path = [max(reversed(previous), key=reach.__getitem__)]
    while path[-1] in previous:
        path.append(previous[path[-1]])
    return path[::-1]
