"""The backend's answers may arrive after the person, or the work, has moved on."""

import asyncio
from pathlib import Path

from agentcal_desktop.models.diff_drafts import Draft, Drafts
from tests.support.finished_work import wrote
from tests.support.qt import button, buttons, press_when_offered
from tests.support.repos import commit_file
from tests.support.waiting import until


class Delay:
    """Holds back the answers to one call of an area until `release` is set."""

    def __init__(self, monkeypatch, area, name):
        self.release, self.held = asyncio.Event(), 0
        call = getattr(area, name)

        async def delayed(*arguments):
            answer = await call(*arguments)
            self.held += 1
            await self.release.wait()
            return answer

        monkeypatch.setattr(area, name, delayed)


async def test_a_late_reading_of_one_task_is_not_shown_for_another(
    engine, repo, project, context, panel, monkeypatch
):
    first, second = await wrote(engine, "a.txt"), await wrote(engine, "c.txt")
    delay, card = Delay(monkeypatch, context.backend.changes, "preview_merge"), panel.delivery
    panel.show_task(first.id)
    await until(lambda: delay.held)
    panel.show_task(second.id)
    await until(lambda: panel.task and panel.task.id == second.id and buttons(card, "Merge"))
    assert not button(card, "Merge").isEnabled()
    delay.release.set()
    await press_when_offered(card, "Merge")
    await until(lambda: engine.tasks.get(second.id).merged_at)
    assert (repo / "c.txt").exists() and not (repo / "a.txt").exists()


async def test_a_commit_that_is_read_but_not_yet_shown_is_not_merged(
    engine, repo, project, context, panel, monkeypatch
):
    task, card = await wrote(engine, "a.txt"), panel.delivery
    panel.show_task(task.id)
    await until(lambda: card.counts.words.startswith("1 file"))
    await context.settled()
    delay = Delay(monkeypatch, context.backend.changes, "preview_merge")
    commit_file(Path(task.worktree_path), "unseen.txt", "x")
    panel.show_task(task.id)
    await until(lambda: delay.held)
    await press_when_offered(card, "Merge")
    await until(lambda: not card.requests.pending)
    assert not (repo / "a.txt").exists()
    delay.release.set()
    await until(lambda: "changed after it was shown" in card.reasons.sentences.text())


async def test_only_the_comments_that_were_sent_are_removed(context, panel):
    drafts = Drafts(context.prefs, panel)
    for chosen in ("task", "another task"):
        drafts.turn_to("task")
        for path in ("sent", "later"):
            drafts.add(draft := Draft(path))
            drafts.edit(draft, "Why?")
        drafts.turn_to(chosen)
        drafts.remove_sent("task", [Draft("sent", text="Why?")])
        drafts.turn_to("task")
        assert [draft.path for draft in drafts.all] == ["later"]
        drafts.forget("task")
