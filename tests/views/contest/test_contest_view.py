from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from agentcal_desktop.views.contest.view import ContestView
from agentcal_desktop.views.task_panel.panel import TaskPanel
from tests.support.agents import add_project
from tests.support.contests import add_contest, attempts_of, awaits, judge, rival
from tests.support.pages import Heard, showing
from tests.support.qt import click, press, press_when_offered, texts
from tests.support.repos import commit_file
from tests.support.task_panel import open_tab, said
from tests.support.waiting import reaches, until


@pytest.fixture(autouse=True)
async def project(engine, repo):
    return await add_project(engine, repo, check_command="test ! -e bad")


@asynccontextmanager
async def view_of(context, contest, width=1000):
    async with showing(ContestView(context), width) as view:
        view.show_task(contest.id)
        await until(lambda: view.cards)
        yield view


def files(view):
    return [file.path for file in diff.files] if (diff := view.changes.diff_seen()) else None


async def test_the_attempts_are_compared_picked_and_taken_back(engine, context, tmp_path):
    heard, ranker = Heard(context), judge(engine, tmp_path / "heard", [2, 1])
    rivals = (
        rival(engine, "echo 1 > a.txt; echo '**Bold** <b>move</b>'", name="Ann"),
        "touch b.txt",
        "touch bad",
    )
    contest = add_contest(engine, *rivals, judge=ranker.id)
    first, second, _ = await awaits(engine, contest)
    async with view_of(context, contest) as view:
        one, two, three = view.cards.values()
        assert one.y() == two.y() == three.y()
        assert {"Ann", "1 file", "+1", "Reason 1."} <= set(texts(one))
        assert one.summary.shown_text() == "Bold <b>move</b>"
        assert (two.rank.text(), "Check failed" in texts(three)) == ("Ranked best", True)
        await until(lambda: files(view) == ["b.txt"])

        one.setFocus()
        press(one, Qt.Key.Key_3)
        assert not view.pick_chosen()
        press(one, Qt.Key.Key_1)
        await until(lambda: files(view) == ["a.txt"])
        assert view.pick_chosen()
        view.pick_chosen()
        await until(lambda: one.state.text() == "Picked")
        await context.settled()
        assert engine.tasks.get(contest.id).picked_id == first.id
        assert (len(heard.toasts), heard.errors) == (1, [])
        await until(lambda: files(view) == ["a.txt"])

        heard.undo()
        await until(one.pick.isVisible)
        await context.settled()
        click(two.pick)
        await until(view.undo.isVisible)
        assert engine.tasks.get(contest.id).picked_id == second.id


async def test_the_panel_opens_on_the_attempts_and_goes_on_to_the_merge(engine, context, repo):
    contest = add_contest(engine, "touch a.txt; echo Made a.", "touch b.txt")
    await awaits(engine, contest)
    async with showing(TaskPanel(context), 520) as panel:
        panel.show_task(contest.id)
        await press_when_offered(panel, "Pick")
        await press_when_offered(panel, "Merge")
        await until(lambda: engine.tasks.get(contest.id).merged_at)
        assert (repo / "a.txt").exists()
        open_tab(panel, "Conversation")
        await until(lambda: "Made a." in said(panel))


async def test_choosing_another_attempt_does_not_move_the_cards(engine, context):
    contest = add_contest(engine, "seq 200 > a.txt", "seq 200 > b.txt")
    await awaits(engine, contest)
    async with view_of(context, contest) as view:
        await until(lambda: files(view) == ["a.txt"])
        view.changes.lines.scroll_to(40)
        view.choose(2)
        await until(lambda: files(view) == ["b.txt"])
        assert view.changes.lines.top == 40


async def test_a_pick_is_of_the_work_on_the_screen(engine, context):
    heard, contest = Heard(context), add_contest(engine, "touch a.txt", "touch b.txt")
    first, _ = await awaits(engine, contest)
    async with view_of(context, contest) as view:
        await until(lambda: files(view) == ["a.txt"])
        commit_file(Path(first.worktree_path), "unseen.txt", "")
        view.pick_chosen()
        await context.settled()
        assert "changed since it was shown" in heard.errors[0]
        assert engine.tasks.get(contest.id).picked_id is None


async def test_the_cards_wrap_when_narrow_and_the_choice_stays_as_attempts_end(engine, context, tmp_path):
    go = tmp_path / "go"
    contest = add_contest(engine, "sleep 60", f"until [ -e {go} ]; do sleep 0.05; done", "sleep 60")
    first, second, _ = await attempts_of(engine, contest)
    async with view_of(context, contest, 520) as view:
        one, two, three = view.cards.values()
        await until(lambda: one.y() == two.y() < three.y())
        go.touch()
        await reaches(engine, second, "completed")
        await until(two.pick.isVisible)
        assert view.note.text() == "1 of 3 attempts have ended. A pick now stops the rest."
        assert view.chosen.task.id == first.id
        assert view.width() == 520
        await engine.tasks.kill(contest.id)
        await engine.tasks.delete(contest.id)
        view.show_task(contest.id)
        await until(lambda: not view.cards)
