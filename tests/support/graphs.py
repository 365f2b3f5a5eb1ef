from hypothesis import strategies as st


@st.composite
def acyclic_graphs(draw, most=12):
    """Nodes in any order, and (parent, child) edges."""
    names = [f"n{number}" for number in range(draw(st.integers(0, most)))]
    pairs = [(parent, child) for at, parent in enumerate(names) for child in names[at + 1 :]]
    edges = draw(st.lists(st.sampled_from(pairs), max_size=2 * most)) if pairs else []
    return draw(st.permutations(names)), edges
