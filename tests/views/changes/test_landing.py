from pathlib import Path

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices

from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.services.demo.home import prepare_demo
from agentcal_desktop.services.support.inputs import ProjectInput
from agentcal_desktop.views.task_panel.panel import TaskPanel
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import add_task
from tests.support.diffs import paths
from tests.support.finished_work import check_command, lands_as, wrote
from tests.support.pages import showing
from tests.support.qt import button, buttons, click, pick_from_menu, press, press_when_offered, shown, texts
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until


@pytest.fixture
async def brake(engine, project, tmp_path):
    """The project's check waits while this file exists."""
    brake = tmp_path / "brake"
    await engine.projects.update(project.id, ProjectInput.parse({"check_command": check_command(brake)}))
    return brake


@pytest.fixture
def card(panel):
    return panel.delivery


async def says(card, heading):
    await until(lambda: card.isVisible() and card.heading.text().startswith(heading))


async def files_of(panel, *expected):
    panel.activity.open_changes()
    await until(lambda: tuple(paths(panel.activity.changes)) == expected)
    return panel.activity.changes


async def agree(panel):
    click((await shown(panel, Question)).accept_button)


async def test_a_merge_is_of_the_diff_that_was_read(engine, repo, project, panel, card):
    task = await wrote(engine, "a.txt")
    panel.show_task(task.id)
    await files_of(panel, "a.txt")
    panel.activity.tabs.setCurrentIndex(0)
    commit_file(Path(task.worktree_path), "unseen.txt", "x")
    panel.show_task(task.id)
    await until(lambda: card.counts.words.startswith("2 files"))
    await press_when_offered(card, "Merge")
    await until(lambda: "changed after it was shown" in card.reasons.sentences.text())
    await until(lambda: len(paths(panel.activity.changes)) == 2)
    assert panel.activity.changes.isVisible() and not (repo / "a.txt").exists()
    await press_when_offered(card, "Merge")
    await says(card, "Merged into main")


async def test_a_merge_that_waits_for_its_check_outlives_the_panel(engine, repo, brake, panel, card, heard):
    task, other = await wrote(engine, "a.txt"), add_task(engine, hold=True)
    brake.touch()
    commit_file(repo, "later.txt", "x")
    panel.show_task(task.id)
    await press_when_offered(card, "Merge")
    await says(card, "Checking, then merging into main")
    await until(lambda: panel.status.text() == "Checking")
    panel.show_task(other.id)
    panel.show_task(task.id)
    await says(card, "Checking, then merging")
    assert not buttons(card, "Merge") and not buttons(card, "Discard the work")
    panel.hide()
    brake.unlink()
    await until(lambda: heard.toasts)
    assert heard.toasts == [("“Write a.txt” was merged", None)] and (repo / "a.txt").exists()


async def test_a_refusal_finds_the_person_at_another_task(engine, repo, brake, panel, card, heard):
    task, other = await wrote(engine, "a.txt"), add_task(engine, hold=True)
    brake.touch()
    commit_file(repo, "b.txt", "x")
    panel.show_task(task.id)
    await press_when_offered(card, "Merge")
    panel.show_task(other.id)
    brake.unlink()
    await until(lambda: heard.errors)
    assert heard.errors == ["“Write a.txt”: It fails the project's check on top of main."]


async def test_a_task_that_fails_with_another_shows_why_and_can_be_forced(engine, repo, brake, panel, card):
    first, task = await wrote(engine, "a.txt"), await wrote(engine, "b.txt", landing="check_failed")
    panel.show_task(task.id)
    await until(lambda: buttons(card, "Hand to the agent"))
    assert 'together with "Write a.txt"' in card.reasons.sentences.text()
    assert card.reasons.output.text().endswith("<b>1 failed</b>")
    assert buttons(card, "Merge")  # it may land in place of the other
    assert (panel.status.text(), panel.status.tone) == ("Check failed", "failed")
    assert panel.properties.checks.text() == "Checks passed on its own"

    brake.touch()
    click(button(card, "Check again"))
    await says(card, "Checking how it merges")
    brake.unlink()
    await engine.changes.merge(first.id)
    await until(lambda: "on top of main" in card.reasons.sentences.text())
    await press_when_offered(card, "Merge without the check…")
    assert not (repo / "b.txt").exists()
    await agree(panel)
    await says(card, "Merged into main")


async def test_a_base_that_fails_by_itself_is_said_and_no_task_is_blamed(engine, repo, brake, panel, card):
    task = await wrote(engine, "a.txt")
    commit_file(repo, "broken", "")
    panel.show_task(task.id)
    await until(lambda: card.reasons.sentences.text() == "main fails the project's check by itself.")
    assert card.heading.text() == "Not merged into main yet" and not buttons(card, "Hand to the agent")


async def test_a_parents_files_stand_under_its_name_until_it_lands(engine, project, panel, card):
    parent = await wrote(engine, "z.txt")
    panel.show_task((await wrote(engine, "c.txt", depends_on=[parent.id])).id)
    view = await files_of(panel, "z.txt", "c.txt")
    assert [node.name for node in view.browser.tree.rows] == [
        "From “Write z.txt”",
        "z.txt",
        "This task",
        "c.txt",
    ]
    await until(lambda: "Lands first: “Write z.txt”" in texts(card))
    await engine.changes.merge(parent.id)
    await until(lambda: len(paths(view)) == 1 and not card.parents.isVisible())
    assert not view.lines.sections[0].heading


@pytest.mark.parametrize("decision", ["Keep", "Drop"])
async def test_a_discard_names_dependents_which_then_keep_or_drop(
    engine, repo, project, panel, card, decision
):
    parent = await wrote(engine, "a.txt")
    child = await wrote(engine, "c.txt", depends_on=[parent.id])
    panel.show_task(parent.id)
    await press_when_offered(card, "Discard the work")
    assert "“Write c.txt”" in (await shown(panel, Question)).message.text()
    await agree(panel)
    await says(card, "Discarded")
    panel.show_task(child.id)
    await says(card, "Decide what lands")
    assert not buttons(card, "Merge") and not buttons(card, "Hand to the agent")
    await press_when_offered(card, decision)
    await press_when_offered(card, "Merge")
    await says(card, "Merged into main")
    assert (repo / "a.txt").exists() == (decision == "Keep")


async def test_a_discard_is_undone_and_a_revert_brought_back(engine, repo, project, panel, card, heard):
    task = await wrote(engine, "a.txt")
    panel.show_task(task.id)
    await press_when_offered(card, "Discard the work")
    await until(lambda: heard.toasts and not card.requests.pending)
    assert not git(repo, "branch", "--list", task.branch)
    heard.undo()
    await press_when_offered(card, "Merge")
    await press_when_offered(card, "Revert…")
    await agree(panel)
    await says(card, "Reverted")
    assert not (repo / "a.txt").exists()
    await press_when_offered(card, "Bring back")
    await says(card, "Ready to merge")
    told = [each.text for each in await panel.activity.history.read(task.id)]
    assert told.count("Brought back") == 2 and {"Discarded", "Reverted"} <= set(told)


async def test_a_failed_tasks_work_is_discarded_from_the_menu(engine, project, panel, card):
    task = await reaches(engine, add_task(engine, "write('a.txt'); sys.exit(1)", max_retries=0), "failed")
    panel.show_task(task.id)
    await until(lambda: panel.task)
    click(button(panel, "More actions"))
    pick_from_menu(panel, "Discard the work")
    await press_when_offered(card, "Bring back")
    await until(card.isHidden)


async def test_work_merged_by_hand_offers_no_revert(engine, repo, project, panel, card):
    task = await wrote(engine, "a.txt")
    git(repo, "merge", "-q", task.branch)
    panel.show_task(task.id)
    await says(card, "Merged into main")
    assert not buttons(card, "Revert…")


async def test_a_left_out_file_is_listed_and_only_its_folder_is_opened(
    engine, repo, project, panel, card, monkeypatch
):
    opened = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: opened.append(Path(url.toLocalFile())) or True
    )
    commit_file(repo, ".gitignore", "*.sh\n")
    panel.show_task((await wrote(engine, "run.sh", landing="no_changes")).id)
    await press_when_offered(card, "1 left out")
    table = panel.activity.changes.left_out.table
    await until(table.isVisible)
    assert table.model().index(0).data(Qt.ItemDataRole.AccessibleTextRole) == "run.sh\nIgnored by git"
    click(table.viewport(), QPoint(40, 10))
    assert not opened
    click(table.viewport(), QPoint(table.viewport().width() - 10, 10))
    press(table, Qt.Key.Key_Return)
    assert [(folder / "run.sh").read_text() for folder in opened] == ["new", "new"]


async def test_all_that_were_listed_are_merged_and_refusals_are_summed_up(engine, repo, project, panel, card):
    first, _ = await wrote(engine, "a.txt"), await wrote(engine, "README.md")
    panel.show_task(first.id)
    await press_when_offered(card, "Merge all 2 that are ready…")
    question = await shown(panel, Question)
    assert [text for text in texts(question) if text.startswith("Write")] == [
        "Write a.txt",
        "Write README.md",
    ]
    unlisted = await wrote(engine, "c.txt")
    (repo / "README.md").write_text("mine")
    click(question.accept_button)
    summary = await shown(panel, Question)
    assert summary.heading.text() == "1 of 2 merged into main"
    assert any("uncommitted edits in README.md" in text for text in texts(summary))
    click(summary.cancel_button)
    await lands_as(engine, unlisted, "ready")
    assert (repo / "a.txt").exists() and not (repo / "c.txt").exists()


async def test_the_demos_branches_merge_and_its_made_up_past_offers_no_card(idle_engine, idle_context):
    await prepare_demo(idle_engine)
    tasks = idle_engine.tasks
    async with showing(TaskPanel(idle_context), 480, 900) as panel:
        panel.show_task(tasks.matching(TaskQuery(landing=("merged",), limit=1))[0].id)
        await idle_context.settled()
        assert panel.status.text() == "Merged" and panel.delivery.isHidden()
        click(button(panel, "More actions"))
        pick_from_menu(panel, "Retry")
        await idle_context.settled()
        assert panel.status.text() == "Queued"
        panel.show_task(tasks.matching(TaskQuery(q="Export the readings"))[0].id)
        await idle_context.settled()
        await press_when_offered(panel, "Merge all 6 that are ready…")
        await agree(panel)
        await until(lambda: buttons(panel, "Revert…"))
        assert not tasks.matching(TaskQuery(landing=("ready",)))


async def test_a_merge_that_waits_can_be_cancelled(engine, repo, brake, panel, card):
    task = await wrote(engine, "a.txt")
    brake.touch()
    commit_file(repo, "later.txt", "x")
    panel.show_task(task.id)
    await press_when_offered(card, "Merge")
    await press_when_offered(card, "Cancel")
    await until(lambda: "cancelled" in card.reasons.sentences.text())
    brake.unlink()
    await lands_as(engine, task, "ready")
    assert not (repo / "a.txt").exists()


async def test_a_merge_that_was_reset_away_is_offered_back(engine, repo, project, panel, card):
    task = await engine.changes.merge((await wrote(engine, "a.txt")).id)
    git(repo, "reset", "-q", "--hard", "HEAD^")
    panel.show_task(task.id)
    await says(card, "Merged, but no longer in main")
    await press_when_offered(card, "Bring back")
    await says(card, "Ready to merge")
