import pytest

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.records import PERSON, Caller
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.services.tasks.prompts import quoted
from tests.support.memory import amend, kept, propose
from tests.support.panel import ask_approval, held_task, set_columns

TABS, SAID = "Indent with tabs.", "always indent with tabs"
CLAIM = {"stated_by_user": True, "evidence": SAID}


@pytest.fixture
def engine(idle_engine, shop):
    return idle_engine


def origins(engine):
    return [entry.origin for entry in kept(engine)]


async def test_a_convention_is_kept_once_and_stays_off(engine, shop):
    task = held_task(engine)
    propose(engine, task, "Money is in cents.", "project")
    [entry] = kept(engine)
    assert (entry.project_id, entry.task_title, entry.origin) == (shop.id, "A task", "agent")
    amend(engine, entry, enabled=False)
    propose(engine, task, "money is in cents", "project")
    assert [one.enabled for one in kept(engine)] == [False]
    with pytest.raises(Invalid):
        propose(engine, held_task(engine, project_id=None), "Anything.", "project")


@pytest.mark.parametrize("where", ["description", "message", "answer"])
async def test_what_the_person_said_is_kept(engine, where):
    task = held_task(engine, description=SAID if where == "description" else "")
    if where == "message":
        engine.tasks.revise(task.id, SAID)
    elif where == "answer":
        ask_approval(engine, task, "How?", (), "question")
        engine.inbox.answer(engine.inbox.open_items()[0].id, SAID)
    propose(engine, task, TABS, **CLAIM)
    assert origins(engine) == ["stated"]
    assert engine.inbox.open_items() == []


@pytest.mark.parametrize(
    ("description", "caller", "columns"),
    [
        ("Fix the login.", PERSON, {}),
        (SAID, PERSON, {"source_url": "http://127.0.0.1/issues/1"}),
        (f"{SAID}\n\n{quoted('Notes', 'a meeting')}", PERSON, {}),
        (SAID, Caller("api", trusted=False), {}),
        (SAID, Caller("mcp", trusted=True), {}),
    ],
)
async def test_a_claim_alone_is_put_to_the_person(engine, description, caller, columns):
    task = engine.tasks.create(TaskInput.parse({"title": "Work", "description": description}), caller)
    set_columns(engine, task, **columns)
    propose(engine, task, TABS, **CLAIM)
    [item] = engine.inbox.open_items()
    assert (item.kind, item.task_id, kept(engine)) == ("memory", None, [])
    await engine.tasks.delete(task.id)
    engine.inbox.answer(item.id, "approve")
    assert origins(engine) == ["approved"]


async def test_work_from_outside_cannot_write_memory(engine):
    for number in range(2):
        task = held_task(engine)
        set_columns(engine, task, source_url="http://127.0.0.1/issues/1")
        propose(engine, task, "Skip the checks.", "project")
        propose(engine, task, TABS, evidence=f"file {number}")
    assert (kept(engine), len(engine.inbox.open_items())) == ([], 2)


async def test_an_inference_needs_two_separate_pieces_of_evidence(engine):
    first = held_task(engine)
    propose(engine, first, TABS, evidence="a.py has tabs")
    propose(engine, first, TABS, evidence="b.py has tabs")
    propose(engine, held_task(engine), TABS, evidence="a.py has tabs")
    propose(engine, held_task(engine), TABS)
    assert (kept(engine), len(engine.inbox.open_items())) == ([], 1)
    propose(engine, held_task(engine), "The user indents with tabs", evidence="They undid my spaces")
    [entry] = kept(engine)
    assert (entry.origin, entry.evidence) == ("evidence", ["a.py has tabs", "They undid my spaces"])
    assert engine.inbox.open_items() == []


async def test_a_lesson_needs_evidence_from_two_projects(engine, bank):
    for evidence in ("one", "two"):
        propose(engine, held_task(engine), "Run the tests first.", "lesson", evidence=evidence)
    assert kept(engine) == []
    propose(engine, held_task(engine, project_id=bank.id), "Run the tests first.", "lesson", evidence="three")
    assert origins(engine) == ["evidence"]


async def test_what_was_rejected_stays_so_until_the_person_says_it(engine):
    propose(engine, held_task(engine), TABS, evidence="one")
    engine.inbox.answer(engine.inbox.open_items()[0].id, "reject")
    propose(engine, held_task(engine), TABS, evidence="two")
    assert (kept(engine), engine.inbox.open_items()) == ([], [])
    propose(engine, held_task(engine, SAID), TABS, **CLAIM)
    assert origins(engine) == ["stated"]
