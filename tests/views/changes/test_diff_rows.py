import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.diffs import ChangedFile, DiffLine, FileDiff, parse_hunks
from agentcal_desktop.models.diff_drafts import Draft
from agentcal_desktop.models.diff_files import known_path
from agentcal_desktop.models.diff_lines import DiffLines
from agentcal_desktop.models.diff_syntax import colored, lexer_for, qt_length, shown_text

LINES = st.builds(
    DiffLine,
    st.sampled_from(["context", "added", "removed"]),
    st.just(1),
    st.just(1),
    st.text("ab1 \t\r\f\"'#/*<>{}`😀\u2028", max_size=12),
)


@pytest.fixture
def lines(qapp):
    file = ChangedFile(path="a", old_path=None, status="modified", binary=False, additions=2, deletions=2)
    patch = "@@ -1,3 +1,3 @@\n-limit = 10\n-alpha\n+limit = 250\n+something else\n end\n"
    lines = DiffLines(None)
    lines.load(FileDiff(file=file, hunks=parse_hunks(patch), truncated=True))
    return lines


@given(
    st.sampled_from(["a.py", "a.ts", "a.c", "a.html", "a.json", "a.yaml", "a.md"]),
    st.lists(LINES, max_size=8),
)
def test_colours_stay_inside_their_lines(name, lines):
    for line, spans in zip(lines, colored(lexer_for(name), lines), strict=True):
        assert all(start + length <= qt_length(shown_text(line)) for start, length, _ in spans)


def test_the_edited_part_is_marked_only_in_lines_that_are_alike(lines):
    assert [lines.edited(row) for row in range(6)] == [None, (8, 1), None, (8, 2), None, None]
    assert "too long" in lines.rows[-1]


def test_a_comment_on_a_line_that_changed_has_no_place(lines):
    drafts = [
        Draft("a", 1, "old", "limit = 10"),
        Draft("a", 1, "new", "limit = 10"),
        Draft("a", 9, "new", "end"),
    ]
    assert list(lines.places(drafts).values()) == [1, None, 5]


@pytest.mark.parametrize("named", ["src/a.py", "./src/a.py", "b/src/a.py", "/tmp/x/src/a.py", "src\\a.py"])
def test_a_reviewer_may_spell_a_path_in_many_ways(named):
    assert known_path(named, {"a.py", "src/a.py"}) == "src/a.py"
