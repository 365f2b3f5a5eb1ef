"""Questions about the dependency graph."""

from collections import deque
from collections.abc import Callable, Iterable


def find_cycle(task_id: str, parents: Iterable[str], parents_of: Callable[[str], Iterable[str]]) -> list[str]:
    """Gives the shortest cycle that these parents would form through the task, or an empty list."""
    reached_from = dict.fromkeys(parents, task_id)
    frontier = deque(reached_from)
    while frontier and task_id not in reached_from:
        child = frontier.popleft()
        for parent in parents_of(child):
            if parent not in reached_from:
                reached_from[parent] = child
                frontier.append(parent)
    if task_id not in reached_from:
        return []
    path = [task_id, reached_from[task_id]]
    while path[-1] != task_id:
        path.append(reached_from[path[-1]])
    return path[::-1]
