import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentcal_desktop.domain.conversations import Command
from agentcal_desktop.domain.log_summary import Summing
from agentcal_desktop.domain.logs import Progress, Step
from agentcal_desktop.domain.states import TaskKind
from agentcal_desktop.domain.structured import closing_object
from agentcal_desktop.runner.drivers.claude_todos import Todos
from agentcal_desktop.services.logs.summaries import SummaryReader
from agentcal_desktop.services.tasks.messages import add_message
from agentcal_desktop.services.tasks.prompts import quoted, template
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.panel import add_run, append_log, held_task, set_columns
from tests.support.repos import make_repo
from tests.support.waiting import reaches

FAILED = {"level": "warn"}


def entries(engine, task):
    return engine.conversations.read(task.id).entries


@pytest.fixture
def task(engine):
    task = held_task(engine)
    add_run(engine, task, number=1, purpose="agent", outcome="succeeded", result="Done.")
    return task


async def test_a_failure_belongs_to_its_own_call_among_several(engine, task):
    lines = [
        ("tool", "a.py", {"tool": "edit", "call": "1", "paths": ["a.py"]}),
        ("tool", "b.py", {"tool": "edit", "call": "2", "paths": ["b.py"]}),
        ("tool", "pytest", {"tool": "run", "call": "3"}),
        ("tool", "ruff", {"tool": "run", "call": "4"}),
        ("output", "Failed.", FAILED | {"call": "3"}),
        ("output", "Failed.", FAILED | {"call": "1"}),
        ("plan", "[ ] Old"),
        ("plan", "[x] Write\n[>] Test"),
        *[("output", 'says "level":"warn"')] * 20,
    ]
    append_log(engine, task, lines)
    (turn,) = entries(engine, task)
    assert turn.work.files_changed == ["b.py"]
    assert turn.work.commands == [Command("pytest", failed=True), Command("ruff")]
    assert turn.work.plan == [Step("Write", Progress.COMPLETED), Step("Test", Progress.IN_PROGRESS)]


async def test_a_log_of_an_older_version_sums_up_too(engine, task):
    lines = [
        ("tool", "sed -n 1,40p src/a.py", {"tool": "read"}),
        ("tool", "my notes.md", {"tool": "read"}),
        ("tool", "a.py, b.py", {"tool": "edit"}),
        ("tool", "npm test", {"tool": "run"}),
        ("output", "Exited with code 1.", FAILED),
    ]
    append_log(engine, task, lines)
    work = entries(engine, task)[0].work
    assert (work.files_read, work.files_changed) == (["src/a.py", "my notes.md"], ["a.py", "b.py"])
    assert (work.commands, work.failed_count) == ([Command("npm test", failed=True)], 1)


async def test_a_turn_keeps_questions_answers_and_the_last_word_before_each(engine, task):
    lines = [
        ("message", "Looking."),
        ("message", "Two ways."),
        ("request", "Which?", {"id": "q", "options": []}),
        ("answer", "Answered: The first", {"id": "q"}),
        ("request", "rm -r build", {"id": "a", "key": "rm"}),
        ("answer", "Rejected. Keep it", {"id": "a"}),
        ("request", "Never answered?", {"id": "n", "options": []}),
        *[("message", f"Step {number}") for number in range(300)],
        ("message", "Done."),
        ("message", "A later report"),
    ]
    append_log(engine, task, lines)
    moments = entries(engine, task)[0].moments
    assert [one.text for one in moments] == [
        *("Two ways.", "Which?", "rm -r build", "Never answered?", "Done.", "A later report")
    ]
    assert [(one.kind, one.answer, one.comment, one.is_open) for one in moments[1:4]] == [
        ("question", "The first", None, False),
        ("approval", "reject", "Keep it", False),
        ("question", None, None, False),
    ]


async def test_messages_lose_their_boilerplate_and_an_old_hand_over_gets_its_author(engine, task):
    said = [
        ("check", template("conflict").format(files="a.py, b.py")),
        ("check", template("push_refused").format(output=quoted("no secrets", "the pre-push hook"))),
        ("person", f"{template('line_comments')}\n\na.py:3\nRename it"),
    ]
    for author, text in said:
        with engine.store.write() as transaction:
            add_message(transaction, transaction.task(task.id), text, author)
    assert [(one.author, one.text) for one in entries(engine, task)[1:]] == [
        ("merge", "a.py, b.py"),
        ("hook", "```\nno secrets\n```"),
        ("person", "a.py:3\nRename it"),
    ]


@pytest.mark.parametrize(
    ("answer", "verdict", "words"),
    [
        (
            {
                "verdict": "rejected",
                "summary": "No.",
                "findings": [{"file": "a.py", "line": 3, "message": "Off"}],
            },
            "rejected",
            "No.\n\n**Findings**\n\n- `a.py:3` Off",
        ),
        (
            {"tasks": [{"key": "t1", "title": "Parse", "description": "All of it", "files": ["a", "b"]}]},
            None,
            "**Tasks**\n\n- **Parse** All of it · Files: a, b",
        ),
    ],
)
async def test_a_structured_answer_is_put_in_words_but_json_that_was_asked_for_stays(
    engine, answer, verdict, words
):
    task, result = held_task(engine), f"I read it.\n```json\n{json.dumps(answer)}\n```"
    add_run(engine, task, number=1, purpose="agent", outcome="succeeded", result=result)
    assert entries(engine, task)[0].moments[0].text == result
    set_columns(engine, task, kind=TaskKind.NOTES)
    (remark,) = entries(engine, task)[0].moments
    assert (remark.verdict, remark.text) == (verdict, f"I read it.\n\n{words}")


async def test_a_real_task_reads_in_order(engine, tmp_path):
    scripted_agent(engine)
    check = "test -f fixed || { echo it is broken; exit 1; }"
    await add_project(engine, make_repo(tmp_path / "repo"), setup_command="echo ready", check_command=check)
    task = add_task(engine, "write('fixed' if 'check failed' in later else 'a'); print('Wrote it')")
    await reaches(engine, task, "completed")
    engine.tasks.revise(task.id, "Once more")
    await reaches(engine, task, "completed")
    told = entries(engine, task)
    assert [one.run.purpose if one.type == "turn" else one.author for one in told][:8] == [
        *("setup", "agent", "check", "check", "follow_up", "check", "person", "follow_up")
    ]
    assert told[2].run.outcome == "failed" and "it is broken" in told[2].output
    assert "weaken" not in told[3].text and "it is broken" in told[3].text
    assert (told[6].text, told[6].delivery) == ("Once more", "delivered")
    assert [one.text for one in told[1].moments] == ["Wrote it"]
    assert engine.logs.read(task.id, told[1].first_line - 1, 1)[0].message == "Wrote it"


LINES = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(
            ["tool", "output", "output", "output", "message", "note", "request", "answer"]
        ),
        "text": st.sampled_from(["a.py", "Answered: é\n", '{"kind":"tool"']),
        "tool": st.sampled_from(["read", "edit", "run"]),
        "id": st.sampled_from("ab"),
    },
    optional={"level": st.just("warn"), "call": st.sampled_from("12")},
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(LINES, max_size=40), st.lists(st.integers(1, 900), max_size=8))
def test_reading_in_any_pieces_sums_up_as_reading_every_line(lines, sizes):
    whole = Summing()
    for number, line in enumerate(lines, 1):
        whole.take(number, line)
    rest = "".join(json.dumps({"kind": line["kind"]} | line) + "\n" for line in lines).encode()
    with tempfile.TemporaryDirectory() as folder:
        reader = SummaryReader(path := Path(folder, "events.jsonl"))
        for size in (*sizes, len(rest)):
            with path.open("ab") as file:
                file.write(rest[:size])
            rest, summary = rest[size:], reader.read()
        assert summary == whole.summary(len(lines))
        path.unlink()
        assert reader.read().lines == 0


def test_an_older_claude_code_writes_its_whole_list():
    todos = Todos()
    todos.called(
        {"id": "1", "name": "TodoWrite", "input": {"todos": [{"content": "A", "status": "pending"}]}}
    )
    assert todos.answered({"tool_use_id": "1"}) and list(todos.steps.values()) == [("A", "pending")]


def test_a_number_too_long_to_read_is_no_answer():
    assert closing_object('{"line": ' + "9" * 5000 + "}") is None


async def test_a_call_that_was_not_approved_does_not_count_as_done(engine, task):
    lines = [
        *(("tool", text, {"tool": "run", "call": text}) for text in ("make", "make install", "ls")),
        ("tool", "/etc/hosts", {"tool": "edit", "call": "e", "paths": ["/etc/hosts"]}),
        ("request", "Run: make install", {"id": "1", "key": "run:make install"}),
        ("request", "Run: make", {"id": "2", "key": "run:make"}),
        ("request", "Edit: /etc/hosts", {"id": "3", "key": "edit:/etc/hosts"}),
        ("request", "Run: ls", {"id": "4", "key": "tool:run"}),
        ("answer", "Rejected.", {"id": "1"}),
        ("output", "Declined.", FAILED | {"call": "make install"}),
        ("answer", "Approved.", {"id": "2"}),
        ("output", "Failed.", FAILED | {"call": "make"}),
    ]
    append_log(engine, task, lines)
    work = entries(engine, task)[0].work
    assert [(one.failed, one.held) for one in work.commands] == [
        (True, None),
        (False, "rejected"),
        (False, "unanswered"),
    ]
    assert (work.command_count, work.failed_count, work.changed_count) == (1, 1, 0)


async def test_turns_are_numbered_without_checks_and_a_reused_check_is_told(engine, tmp_path):
    scripted_agent(engine)
    await add_project(engine, make_repo(tmp_path / "repo"), check_command="true")
    task = await reaches(engine, add_task(engine, "write('a')"), "completed")
    engine.tasks.revise(task.id, "Again.")
    await reaches(engine, task, "completed")
    turns = [(one.number, one.check_reused) for one in entries(engine, task) if one.type == "turn"]
    assert turns == [(1, False), (None, False), (2, True)]
    assert [(one.run_number, one.turn) for one in engine.rewinds.checkpoints(task.id)] == [
        (0, 0),
        (1, 1),
        (3, 2),
    ]
