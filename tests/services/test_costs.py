import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from agentcal_desktop.domain.costs import Cost
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.domain.states import TaskKind
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.inbox.digest import digest
from agentcal_desktop.store.tables import RunRow, utc_now
from agentcal_desktop.views.words import cost_text
from tests.support.agents import add_task, scripted_agent
from tests.support.inbox import ended_task
from tests.support.panel import set_columns
from tests.support.waiting import reaches


def spend(engine, task, number, cost, purpose="agent", outcome="succeeded"):
    run = RunRow(task_id=task.id, number=number, purpose=purpose, outcome=outcome, cost_usd=cost)
    run.ended_at = utc_now()
    with engine.store.write() as transaction:
        transaction.session.add(run)
        transaction.count_run(run)


@pytest.mark.parametrize(
    ("cost", "words"),
    [
        (Cost(1.2), "$1.20"),
        (Cost(1.2, True), "at least $1.20"),
        (Cost(0), "$0.00"),
        (Cost(0, True), "cost unknown"),
        (Cost(), "cost unknown"),
    ],
)
def test_the_words_for_a_cost(qapp, cost, words):
    assert cost_text(*cost) == words


async def test_a_run_without_a_price_makes_a_known_cost_partial(engine):
    scripted_agent(engine)
    task = add_task(engine, project_id=None)
    ended = await reaches(engine, task, "completed")
    assert (ended.cost_usd, ended.cost_is_partial) == (None, False)
    with engine.store.write() as transaction:
        transaction.session.get_one(RunRow, engine.tasks.runs(task.id)[0].id).cost_usd = 1.5
        transaction.task(task.id).cost_usd = 1.5
    engine.tasks.revise(task.id, "More")
    ended = await reaches(engine, task, "completed")
    assert (ended.cost_usd, ended.cost_is_partial) == (1.5, True)


async def test_sums_are_partial_only_for_agents_that_ran(idle_engine):
    engine, since = idle_engine, utc_now() - timedelta(minutes=1)
    whole = ended_task(engine, "Whole")
    stage = ended_task(engine, "Stage", kind=TaskKind.STAGE, parent_id=whole.id)
    review = ended_task(engine, "Review", kind=TaskKind.REVIEW, parent_id=stage.id)

    def sums():
        found = digest(engine.store, since)
        of_task = engine.tasks.whole_costs([whole.id])[whole.id]
        return {of_task, engine.stats.cost_today(), Cost(found.cost_usd, found.cost_is_partial)}

    spend(engine, stage, 1, None, "check")
    spend(engine, stage, 2, None, outcome="could_not_start")
    assert sums() == {Cost()}
    spend(engine, stage, 3, 2)
    assert sums() == {Cost(2)}
    spend(engine, review, 1, None, "review")
    assert sums() == {Cost(2, True)}
    assert digest(engine.store, since, "another project").cost_usd is None


async def test_a_budget_says_at_least(idle_engine, configure):
    configure(daily_max_cost_usd=1.0)
    task = ended_task(idle_engine, "Dear")
    spend(idle_engine, task, 1, 2)
    spend(idle_engine, task, 2, None)
    set_columns(idle_engine, task, cost_usd=2)
    with idle_engine.store.write() as transaction:
        idle_engine.budgets.enforce(transaction, transaction.task(task.id))
    assert "at least $2.00 of $1.00" in idle_engine.inbox.open_items()[0].text


async def test_the_upgrade_marks_the_costs_that_were_partial(home):
    shutil.copytree(Path(__file__).parents[1] / "store/released/0001", home.root, dirs_exist_ok=True)
    with closing(sqlite3.connect(home.database)) as database, database:
        by_agents = "SELECT DISTINCT task_id FROM run WHERE purpose = 'agent' AND outcome = 'succeeded'"
        (partial,), (whole,) = database.execute(by_agents).fetchmany(2)
        database.execute("UPDATE task SET cost_usd = 1 WHERE id IN (?, ?)", (partial, whole))
        database.execute("UPDATE run SET cost_usd = 1 WHERE purpose NOT IN ('setup', 'check')")
        database.execute("UPDATE run SET cost_usd = NULL WHERE task_id = ?", (partial,))
    engine = Engine(home)
    tasks = engine.tasks.matching(TaskQuery(with_reviews=True))
    await engine.stop()
    assert [task.id for task in tasks if task.cost_is_partial] == [partial]
