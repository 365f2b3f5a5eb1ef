from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.critical_path import critical_path
from tests.support.graphs import acyclic_graphs


def chains_to(task, parents):
    yield [task]
    for parent in parents[task]:
        yield from ([*chain, task] for chain in chains_to(parent, parents))


@given(acyclic_graphs(most=8), st.data())
def test_no_chain_is_longer(graph, data):
    nodes, edges = graph
    minutes = {node: data.draw(st.integers(0, 90)) for node in nodes}
    parents = {node: [parent for parent, child in edges if child == node] for node in nodes}
    lengths = [sum(map(minutes.get, chain)) for n in nodes for chain in chains_to(n, parents) if chain[1:]]
    path = critical_path(minutes, parents)
    assert set(pairwise(path)) <= set(edges)
    assert (len(path) > 1) == bool(edges)
    assert sum(map(minutes.get, path)) == max(lengths, default=0)


def test_finished_parents_and_lone_tasks_do_not_count():
    assert critical_path({"a": 1, "b": 1, "lone": 99}, {"a": ["done"], "b": ["a"]}) == ["a", "b"]


def test_a_chain_may_be_deeper_than_the_stack():
    names = [str(number) for number in range(3000)]
    assert critical_path(dict.fromkeys(names, 1), {b: [a] for a, b in pairwise(names)}) == names
