import json
from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.registry import parse_registry
from tests.support.swarms import SAMPLES

NAMES = list(json.loads((SAMPLES / "expected.json").read_bytes()))


def read(document, zone=UTC):
    return parse_registry(json.dumps(document).encode(), zone)


def one(**record):
    return read([{"id": "a", **record}], ZoneInfo("Asia/Shanghai")).entries[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_samples_as_windows_and_editors_save_them_give_the_same_entries(encoding):
    for name in NAMES:
        content = (SAMPLES / name).read_bytes()
        text = (
            json.dumps(json.loads(content), indent="\t", ensure_ascii=False).replace("\n", "\r\n")
            + "\r\n\r\n"
        )
        assert parse_registry(text.encode(encoding), UTC) == parse_registry(content, UTC)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (b'[{"id": "a",\n "sta', "line 2"),
        (b"null", "no tasks"),
        (b'{"tasks": null}', "neither a list"),
        (b'{"version": 2}', "no tasks"),
        ('[{"id": "é"}]'.encode("cp1252"), "UTF-8"),
        (b"[" * 100_000, "nesting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(Invalid, match=cause):
        parse_registry(content, UTC)


def test_a_bad_record_is_named_and_the_rest_are_read():
    registry = read(
        {"tasks": [7, {"id": "a", "pr": [], "startedAt": "soon", "branch": {}}, {"status": "done"}]}
    )
    assert [(entry.key, entry.pr_number, entry.started_at, entry.branch) for entry in registry.entries] == [
        ("a", None, None, None)
    ]
    assert [error[:19] for error in registry.errors] == ['Record 1 of "tasks"', 'Record 3 of "tasks"']


@pytest.mark.parametrize(
    "document",
    [
        {"tasks": {"a": {"status": "done"}}},
        {"agents": {"a": {"status": "DONE"}}},
        {"a": {"status": "done"}, "config": {"id": "x"}, "version": 1},
        {"id": "a", "status": "done"},
        {"tasks": {"id": "a", "status": "done"}},
        {"tasks": [], "recent_completions": [{"taskId": "a"}]},
        {"tasks": [{"id": "a", "status": "done"}], "history": [{"id": "a", "status": "failed"}]},
        [{"id": "a", "status": "failed"}, {"id": "a", "status": "done"}],
    ],
)
def test_shapes(document):
    assert [(entry.key, entry.status) for entry in read(document).entries] == [("a", "completed")]


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({}, "running"),
        ({"pr": "#4"}, "pr_open"),
        ({"completedAt": 1773126000}, "completed"),
        ({"completedAt": 1773126000, "error": "no"}, "failed"),
    ],
)
def test_an_unknown_word_is_kept_and_never_means_queued(fields, status):
    entry = one(status="Marinating", **fields)
    assert (entry.status, entry.external_status) == (status, "Marinating")


def test_times():
    spellings = [
        1773133200,
        "1773133200000",
        "2026-03-10 17:00",
        "2026-03-10t09:00:00z",
        "/Date(1773133200000)/",
    ]
    assert {one(startedAt=time).started_at for time in spellings} == {datetime(2026, 3, 10, 9, tzinfo=UTC)}
    assert {one(startedAt=time).started_at for time in (0, None, "", "2026-03-10", True, 1e300)} == {None}


def test_false_under_checks_means_not_yet():
    entry = one(pr=3, checks={"ciPassed": False, "codexReviewPassed": True, "claudeReviewPassed": False})
    assert (entry.ci_status, entry.reviews) == ("pending", {"codex": "approved"})
    assert one(checks={"ciPassed": False}).ci_status is None
    assert one(status="CI-Failed", checks={"ciPassed": False}).ci_status == "failing"


def test_records_without_an_id_keep_their_keys_as_they_progress():
    before = read([{"title": "A", "status": "running"}, {"title": "A"}]).entries
    after = read([{"title": "B"}, {"title": "A", "status": "done", "pr": 1}, {"title": "A"}]).entries
    assert [entry.key for entry in before] == [entry.key for entry in after[1:]]
    assert len({entry.key for entry in after}) == 3


KEYS = st.sampled_from(
    ["tasks", "id", "title", "status", "pr", "prUrl", "checks", "startedAt", "dependsOn", "reviews"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=10,
)


@given(VALUES)
def test_any_json_is_read_or_refused(document):
    with suppress(Invalid):
        assert all(entry.title.encode() and entry.key for entry in read(document).entries)
