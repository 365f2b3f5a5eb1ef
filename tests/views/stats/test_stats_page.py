from datetime import UTC, datetime, timedelta

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from agentcal_desktop.domain.states import Status
from agentcal_desktop.store.tables import RunRow
from agentcal_desktop.views.stats.page import StatsPage
from agentcal_desktop.views.stats.readings import Readings
from tests.support.agents import scripted_agent
from tests.support.calendar import add_history
from tests.support.pages import Heard, showing
from tests.support.qt import button, click, press
from tests.support.waiting import until

YESTERDAY = 28


def finish(engine, agent, days_ago, cost=None, status=Status.COMPLETED):
    start = datetime.now(engine.store.zone).replace(hour=12) - timedelta(days=days_ago)
    (task,) = add_history(engine, (start.astimezone(UTC), 20), status=status, agent_id=agent.id)
    run = RunRow(task_id=task.id, number=1, purpose="agent", agent_id=agent.id, outcome="succeeded")
    run.started_at, run.ended_at, run.cost_usd = task.started_at, task.completed_at, cost
    with engine.store.write() as transaction:
        transaction.session.add(run)
        transaction.count_run(run)


@pytest.fixture
async def page(idle_context):
    engine = idle_context.engine
    agent = scripted_agent(engine, name="<i>Ada</i>")
    finish(engine, agent, 1, cost=1.5)
    finish(engine, agent, 1, status=Status.FAILED)
    finish(engine, agent, 2)
    finish(engine, agent, 40, cost=2)
    async with showing(StatsPage(idle_context)) as page:
        await idle_context.settled()
        yield page


def hover(page, chart, place):
    card = page.charts[chart]
    QTest.mouseMove(card.plot.viewport(), card.plot.point_of(place))
    return card.reading.text()


async def test_pointing_reads_out_values(page):
    assert hover(page, Readings.completions, YESTERDAY).endswith(": 1 completed, 1 failed")
    assert hover(page, Readings.success, YESTERDAY).endswith(": 50% of 2")
    assert hover(page, Readings.duration, YESTERDAY).endswith(": 20 min a task")
    assert hover(page, Readings.duration, 3).endswith(": no completed tasks")
    assert hover(page, Readings.utilization, 0).startswith("<i>Ada</i>: ")
    assert hover(page, Readings.utilization, 0).endswith("busy for 1 h")


async def test_an_unknown_cost_is_never_zero(page):
    assert hover(page, Readings.cost, YESTERDAY).endswith(": at least $1.50; unknown for 1 of 2 runs")
    assert hover(page, Readings.cost, YESTERDAY - 1).endswith(": cost unknown")
    assert hover(page, Readings.cost, 3).endswith(": no runs")
    assert list(page.charts[Readings.cost].plot.dots.getData()[0]) == [YESTERDAY - 1]
    assert page.figures["cost"].name.text() == "Cost, at least"
    assert page.figures["tokens"].value.text() == "Unknown"


async def test_the_keyboard_reads_out_values(page):
    card = page.charts[Readings.completions]
    card.plot.setFocus()
    press(card.plot, Qt.Key.Key_Left)
    assert card.plot.accessibleDescription().endswith(": 1 completed, 1 failed")
    card.plot.clearFocus()
    assert card.reading.text() == "Overall: 2 completed, 1 failed"


@pytest.mark.parametrize("step", ["Week", "Month"])
async def test_weeks_and_months_reach_further_back(page, idle_context, step):
    click(button(page, step))
    await idle_context.settled()
    heights = page.charts[Readings.completions].plot.bars[0].getData()[1]
    assert (len(heights), sum(heights)) == (12, 3)
    assert page.figures["cost"].value.text() == "$3.50"
    assert idle_context.prefs.value("stats/step") == step.lower()


async def test_the_dates_under_a_chart_follow_the_step(page, idle_context):
    plot = page.charts[Readings.completions].plot
    foot = plot.rect().adjusted(0, plot.height() - 18, 0, 0)
    days = plot.grab(foot).toImage()
    click(button(page, "Month"))
    await idle_context.settled()
    assert plot.grab(foot).toImage() != days


async def test_the_charts_follow_the_theme(page, theme):
    plot = page.charts[Readings.success].plot
    theme.choose("dark")
    assert plot.curve.opts["pen"].color() == theme.color("running")
    page.grab()


async def test_an_empty_page_offers_a_task_and_fills_when_one_ends(idle_context):
    heard = Heard(idle_context)
    async with showing(StatsPage(idle_context)) as page:
        await idle_context.settled()
        click(button(page, "New task"))
        assert heard.forms == [{}]
        add_history(idle_context.engine, (datetime.now(UTC) - timedelta(hours=1), 20))
        await until(lambda: not page.empty.isVisible())
        assert page.figures["completed"].value.text() == "1"
        assert page.charts[Readings.completions].plot.bars
        page.grab()
