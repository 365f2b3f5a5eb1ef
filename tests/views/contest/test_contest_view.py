from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from PySide6.QtCore import Qt

from agentcal_desktop.models.diff_drafts import Draft
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.views.contest.view import ContestView
from agentcal_desktop.views.task_panel.panel import TaskPanel
from tests.support.agents import add_project
from tests.support.contests import add_contest, attempts_of, awaits, judge, rival
from tests.support.pages import Heard, showing
from tests.support.qt import click, press, press_when_offered, texts
from tests.support.repos import commit_file, git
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
        assert {"Ann", "1 file", "+1"} <= set(texts(one))
        assert (two.rank.text(), three.state.text()) == ("#1", "Check failed")
        await until(lambda: files(view) == ["b.txt"])

        one.setFocus()
        press(one, Qt.Key.Key_3)
        assert not view.pick_chosen()
        press(one, Qt.Key.Key_1)
        await until(lambda: files(view) == ["a.txt"])
        assert (view.details.summary.text.shown_text(), view.details.reason.text.text()) == (
            "Bold <b>move</b>",
            "Reason 1.",
        )
        assert view.pick_chosen()
        view.pick_chosen()
        await until(lambda: one.state.text() == "Picked")
        await context.settled()
        assert engine.tasks.get(contest.id).picked_id == first.id
        assert heard.errors == []
        await until(lambda: files(view) == ["a.txt"])

        await press_when_offered(view, "Undo the pick")
        await until(lambda: view.can_pick)
        await context.settled()
        click(two)
        assert not view.pick_chosen()  # its diff is not on the screen yet
        await until(view.pick_chosen)
        await until(view.undo.isVisible)
        assert engine.tasks.get(contest.id).picked_id == second.id


async def test_the_panel_opens_on_the_attempts_and_goes_on_to_the_merge(engine, context, repo):
    contest = add_contest(engine, "touch a.txt; echo Made a.", "touch b.txt")
    await awaits(engine, contest)
    async with showing(TaskPanel(context), 520) as panel:
        panel.show_task(contest.id)
        await press_when_offered(panel, "Pick attempt 1")
        await press_when_offered(panel, "Merge")
        await until(lambda: engine.tasks.get(contest.id).merged_at)
        assert (repo / "a.txt").exists()
        open_tab(panel, "Conversation")
        await until(lambda: "Made a." in said(panel))


async def test_no_button_under_an_unpicked_diff_acts_on_the_pick(engine, context, repo, tmp_path):
    contest = add_contest(engine, "touch a.txt", "touch b.txt")
    first, _ = await awaits(engine, contest)
    await engine.contests.pick(contest.id, first.id)
    async with showing(TaskPanel(context), 520) as panel:
        panel.show_task(contest.id)
        await until(panel.delivery.isVisible)
        open_tab(panel, "Attempts")
        view, bar = panel.activity.attempts.view, panel.activity.attempts.bar
        await until(lambda: files(view) == ["a.txt"])
        view.choose(2)
        assert not (panel.delivery.isVisible() or panel.reply.isVisible())
        await press_when_offered(panel, "Back to your pick")
        assert panel.delivery.isVisible() and not bar.isVisible()
        view.choose(2)
        await press_when_offered(panel, "Pick attempt 2 instead")
        await until(lambda: panel.delivery.isVisible() and view.changes.drafts.task_id == contest.id)
        await until(lambda: files(view) == ["b.txt"] and panel.activity.diff_seen().commits)
        open_tab(panel, "Conversation")
        git(repo, "worktree", "add", str(tmp_path / "own"), engine.tasks.get(contest.id).branch)
        commit_file(tmp_path / "own", "unseen.txt", "")
        assert [file.path for file in panel.activity.diff_seen().files] == ["b.txt"]
        await press_when_offered(panel, "Merge")
        await until(lambda: "changed after it was shown" in panel.delivery.reasons.sentences.text())
        assert not (repo / "b.txt").exists()


async def test_comments_and_viewed_marks_follow_the_pick_and_its_undoing(engine, context):
    contest = add_contest(engine, "echo 1 > a.txt", "echo 1 > a.txt")
    first, second = await awaits(engine, contest)
    async with view_of(context, contest) as view:
        changes = view.changes

        async def notes_on(task):
            await until(lambda: changes.snapshot and changes.snapshot.task.id == task.id)
            return [draft.text for draft in changes.drafts.all], changes.snapshot.progress.viewed

        assert await notes_on(first) == ([], [])
        changes.drafts.add(draft := Draft("a.txt"))
        changes.drafts.edit(draft, "Why?")
        engine.viewing.mark_viewed(first.id, changes.snapshot.whole.files[0], True)
        await engine.contests.pick(contest.id, first.id)
        assert await notes_on(contest) == (["Why?"], ["a.txt"])
        await engine.contests.pick(contest.id, second.id)
        assert await notes_on(first) == (["Why?"], ["a.txt"])
        view.choose(2)
        assert await notes_on(contest) == ([], [])


async def test_a_waiting_task_is_named_before_the_pick_and_then_ends_the_undo(engine, context):
    contest = add_contest(engine, "touch a.txt", "touch b.txt")
    after = {"title": "Next", "depends_on": [contest.id], "agent_id": rival(engine, ":").id}
    following = engine.tasks.create(TaskInput.parse(after))
    await awaits(engine, contest)
    async with showing(TaskPanel(context), 520) as panel:
        panel.show_task(contest.id)
        await until(lambda: any("from your pick: “Next”" in text for text in texts(panel)))
        await press_when_offered(panel, "Pick attempt 1")
        await reaches(engine, following, "completed")
        view = panel.activity.attempts.view
        await until(lambda: view.contest.task.picked_id and not view.undo.isVisible())
        view.choose(2)
        assert not panel.activity.attempts.bar.pick.isVisible()


async def test_many_cards_leave_room_for_the_diff_and_a_failed_one_says_why(engine, context, tmp_path):
    flaky = f"test -e {tmp_path}/ok || {{ echo No network.; exit 3; }}"
    contest = add_contest(engine, *["seq 200 > a.txt; seq 50"] * 4, flaky)
    *_, failed = await awaits(engine, contest)
    async with view_of(context, contest, 480) as view:
        await until(lambda: files(view) == ["a.txt"])
        view.resize(480, 450)
        await until(lambda: view.changes.lines.viewport().height() - view.details.height() > 120)
        view.choose(5)
        card = view.cards[failed.id]
        await until(lambda: card.visibleRegion().boundingRect() == card.rect())
        assert view.details.problem.text() == "Exited with code 3.\nNo network."
        (tmp_path / "ok").touch()
        await press_when_offered(view, "Retry")
        await until(lambda: card.attempt.can_be_picked)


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


async def test_the_choice_stays_as_attempts_end(engine, context, tmp_path):
    go = tmp_path / "go"
    contest = add_contest(engine, "sleep 60", f"until [ -e {go} ]; do sleep 0.05; done", "sleep 60")
    first, second, _ = await attempts_of(engine, contest)
    async with view_of(context, contest, 520) as view:
        go.touch()
        await reaches(engine, second, "completed")
        await until(lambda: view.cards[second.id].attempt.can_be_picked)
        assert view.note.text() == "1 of 3 attempts have ended. A pick now stops the rest."
        assert view.chosen.task.id == first.id
        assert view.width() == 520
        await engine.tasks.kill(contest.id)
        await engine.tasks.delete(contest.id)
        view.show_task(contest.id)
        await until(lambda: not view.cards)


async def test_a_revised_attempt_is_marked_and_chosen_and_is_no_news_after_the_pick(engine, context):
    contest = add_contest(engine, "touch a.txt", rival(engine, "touch b.txt", "seq 50 > b.txt"))
    first, second = await awaits(engine, contest)
    await engine.viewing.note_look(second.id, await engine.changes.diff(second.id))
    engine.tasks.revise(second.id, "Again")
    await reaches(engine, second, "completed")
    async with view_of(context, contest) as view:
        assert view.chosen.task.id == second.id
        assert [card.revised.isHidden() for card in view.cards.values()] == [True, False]
        await until(view.changes.notice.isVisible)
        await context.settled()
        view.choose(1)
    async with view_of(context, contest) as view:
        assert view.chosen.task.id == first.id
    await engine.contests.pick(contest.id, second.id)
    async with showing(TaskPanel(context), 440) as panel:
        panel.resize(440, 640)
        panel.show_task(contest.id)
        await until(lambda: panel.task)
        open_tab(panel, "Attempts")
        view = panel.activity.attempts.view
        await until(lambda: files(view) == ["b.txt"] and panel.delivery.isVisible())
        assert not (view.changes.notice.isVisible() or view.details.isVisible() or panel.reply.isVisible())
        assert view.changes.lines.viewport().height() > 220
