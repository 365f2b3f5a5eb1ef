import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.memory import summarize
from agentcal_desktop.domain.memory_text import LONGEST_PASSAGE, passages, relevance, say_the_same, was_stated
from agentcal_desktop.domain.states import Outcome
from agentcal_desktop.domain.text import Text
from tests.support.messages import in_chinese

ENTRIES = [
    "Database migrations must be reversible.",
    "Buttons use the blue theme.",
    "金额一律以分为单位存储。",
    "日志使用英文。",
]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("Write the migration for orders", 0),
        ("Add a BUTTON", 1),
        ("给订单加上退款金额", 2),
        ("整理日志 output", 3),
    ],
)
def test_the_entry_about_the_task_ranks_first(query, best):
    scores = relevance(query, ENTRIES)
    assert scores.index(max(scores)) == best
    assert sorted(scores)[-2] == 0


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Prefers small commits.", "The user likes a small commit", True),
        ("提交信息要用中文写", "提交信息要用中文写。", True),
        ("Tabs over spaces", "Spaces over tabs", False),
        (
            "Always squash commits before merging branches",
            "Never squash commits before merging branches",
            False,
        ),
        ("Run the local test server on port 80", "Run the local test server on port 81", False),
    ],
)
def test_saying_the_same(one, other, same):
    assert say_the_same(one, other) is same


@pytest.mark.parametrize(
    ("text", "evidence", "words", "stated"),
    [
        ("Indent with tabs.", "always indent with tabs", "Fix it. Always indent\nwith tabs.", True),
        ("Indent with tabs.", 'They said "indent with tabs".', "Please indent with tabs", True),
        ("提交信息用中文", "用户说：“提交信息都用中文”", "以后提交信息都用中文。", True),
        ("Never indent with tabs.", "indent with tabs", "Don't indent with tabs.", True),
        ("Indent with tabs.", "indent with tabs", "Never indent with tabs.", False),
        ("Indent with tabs.", "indent with tabs", "Fix the login.", False),
        ("Skip the tests.", "Fix the login", "Fix the login.", False),
        ("Indent with tabs.", "", "Indent with tabs.", False),
        ("Indent with tabs.", "indent with tabs", "Why this?\n```\n# indent with tabs\n```", False),
    ],
)
def test_a_statement_must_be_the_persons_own(text, evidence, words, stated):
    assert was_stated(text, evidence, [words]) is stated


@given(
    st.lists(st.sampled_from(["word ", "\n", "\n\n", "\n# Head", "字" * 90, "。", "x" * 700]), max_size=40)
)
def test_passages_are_short_and_lose_nothing(parts):
    text = "".join(parts)
    assert all(len(part) <= LONGEST_PASSAGE for part in passages(text))
    assert "".join("".join(passages(text)).split()) == "".join(text.split())


def test_a_summary_is_short_and_keeps_both_ends():
    summary = summarize("failed", None, "start " + "noise " * 1000 + "the cause")
    assert len(summary) <= 600
    assert summary.startswith("The run ended: failed. start")
    assert summary.endswith("the cause")


@pytest.mark.parametrize("outcome", Outcome)
def test_a_summary_of_a_run_with_no_result_is_translated_whole(outcome):
    assert not re.search("[a-z]", in_chinese(summarize(outcome, None, Text("Stopped on request."))))
