from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.task_graph import PlannedTask, in_order, may_overlap, without_collisions

FILES = ["src/a.py", "src/b.py", "SRC/", "docs/*.md", "docs/x.md", "./README"]


@st.composite
def plans(draw):
    tasks = []
    for n in range(draw(st.integers(1, 8))):
        parents = draw(st.lists(st.sampled_from([task.key for task in tasks]), max_size=2)) if tasks else []
        files = draw(st.lists(st.sampled_from(FILES), max_size=2))
        tasks.append(PlannedTask(key=str(n), title="T", depends_on=parents, files=files))
    return draw(st.permutations(tasks))


@given(plans())
def test_tasks_that_may_write_one_file_never_run_side_by_side(plan):
    result, above = without_collisions(plan), {}
    for task in result:
        above[task.key] = set(task.depends_on).union(*(above[key] for key in task.depends_on))
    assert all(set(task.depends_on) <= above[task.key] for task in plan)
    assert all(
        one.key in above[other.key]
        for one, other in combinations(result, 2)
        if may_overlap(one.files, other.files)
    )


def test_overlap_goes_by_whole_path_parts():
    assert (
        may_overlap(["SRC/"], ["./src/a.py"])
        and may_overlap(["docs/*.md"], ["docs/x.md"])
        and may_overlap([], ["a"])
    )
    assert not may_overlap(["src/a.py"], ["src/a.pyi", "srcs/a.py"])


@pytest.mark.parametrize(
    ("graph", "words"),
    [
        ([("a", "b"), ("b", "a")], "cycle: a → b → a"),
        ([("a", "z")], "not in the plan"),
        ([("a", ""), ("a", "")], "Two"),
    ],
)
def test_an_unsound_plan_is_refused(graph, words):
    with pytest.raises(Invalid, match=words):
        in_order([PlannedTask(key=key, title="T", depends_on=list(parents)) for key, parents in graph], 8)
