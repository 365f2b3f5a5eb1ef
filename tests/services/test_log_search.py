import json
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcal_desktop.domain.logs import Fold, Place
from agentcal_desktop.models.log_folds import Folds
from agentcal_desktop.services.logs import search as log_search
from agentcal_desktop.services.logs.search import outline, plain_text, search


def write(path, *lines, ascii_only=False):
    rows = ({"kind": kind, "at": 1, "text": text} for kind, text in lines)
    text = "".join(json.dumps(row, separators=(",", ":"), ensure_ascii=ascii_only) + "\n" for row in rows)
    path.write_text(text, encoding="utf-8")
    return path


def test_output_folds_under_its_call_but_not_across_runs(tmp_path):
    first = write(
        tmp_path / "1", ("output", "a"), ("tool", "ls"), ("output", '{"kind":"tool"'), ("output", "c")
    )
    second = write(tmp_path / "2", ("output", "d"), ("tool", "pwd"), ("message", "e"), ("output", "f"))
    folds, place = outline([first, tmp_path / "absent", second], Place(), 8)
    assert (folds, place.lines) == ([Fold(2, 2)], 8)


def test_a_half_written_line_is_left_for_later(tmp_path):
    path = write(tmp_path / "1", ("tool", "ls"), ("output", "a"), ("output", "b"))
    whole = path.read_bytes()
    path.write_bytes(whole[:-5])
    folds, place = outline([path], Place(), 3)
    assert folds == [Fold(1, 1)]
    path.write_bytes(whole)
    assert outline([path], place, 3)[0] == [Fold(1, 2)]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    runs=st.lists(
        st.lists(st.sampled_from(["tool", "output", "output", "note"]), max_size=12), min_size=1, max_size=3
    ),
    step=st.integers(1, 9),
    opened=st.sets(st.integers(1, 30)),
)
def test_rows_are_the_lines_not_folded_away_however_the_log_grew(tmp_path_factory, runs, step, opened):
    folder = tmp_path_factory.mktemp("log")
    files = [write(folder / str(n), *((kind, "x") for kind in run)) for n, run in enumerate(runs)]
    total = sum(map(len, runs))
    folds, place = Folds(), Place()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(log_search, "BLOCK_BYTES", 100)
        while place.lines < total:
            found, place = outline(files, place, min(place.lines + step, total))
            folds.extend(found, place.lines)
            for call in opened:
                if folds.size(call) and not folds.is_open(call):
                    folds.toggle(call)
    expected, seq = [], 0
    for run in runs:
        call = None
        for kind in run:
            seq += 1
            if kind != "output":
                call = seq if kind == "tool" else None
            if kind != "output" or call is None or call in opened:
                expected.append(seq)
    assert [folds.seq_at(row) for row in range(folds.rows)] == expected
    assert [folds.row_of(seq) for seq in expected] == list(range(len(expected)))


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize(
    ("query", "seqs"),
    [
        ("FAIL", [1, 4]),
        ("登录", [2]),
        ('"a\\b"', [3]),
        ("échec", [4]),
        ("kind", []),
        ("output", []),
        (".*", []),
    ],
)
def test_search_reads_only_the_text_and_takes_it_literally(tmp_path, query, seqs, ascii_only):
    files = [
        write(tmp_path / "1", ("output", "1 failed"), ("message", "修复登录"), ascii_only=ascii_only),
        write(tmp_path / "2", ("output", 'say "a\\b"'), ("note", "Échec: Fail"), ascii_only=ascii_only),
    ]
    assert search(files, query) == seqs


def test_a_cancelled_search_stops(tmp_path):
    cancelled = threading.Event()
    cancelled.set()
    assert search([write(tmp_path / "1", ("output", "a"))], "a", cancelled) == []


def test_plain_text_spans_runs(tmp_path):
    files = [write(tmp_path / name, *(("output", name + n) for n in "123")) for name in "ab"]
    assert plain_text(files, [range(1, 2), range(3, 6)]) == "a1\na3\nb1\nb2"
