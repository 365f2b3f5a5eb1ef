import pytest
from PySide6.QtCore import Qt

from agentcal_desktop.services.features.forges.inputs import ForgeInput
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.diffs import rows
from tests.support.finished_work import check_command
from tests.support.github import TOKEN
from tests.support.qt import button, buttons, click, press, press_when_offered, shown, texts
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until


async def finished(engine, panel, code, status="completed"):
    task = await reaches(engine, add_task(engine, code), status)
    panel.show_task(task.id)
    return task


async def says(card, heading):
    await until(lambda: card.heading.text().startswith(heading))


@pytest.mark.parametrize(("method", "commits"), [("Merge", "3"), ("Squash", "2")])
async def test_one_click_merges(engine, repo, project, panel, method, commits):
    await finished(engine, panel, 'write("a.txt", "new")')
    await says(card := panel.delivery, "Ready to merge into main")
    await press_when_offered(card, method)
    await says(card, "Merged into main")
    assert (repo / "a.txt").read_text() == "new" and git(repo, "rev-list", "--count", "main") == commits
    assert not buttons(card, method)
    panel.activity.open_changes()
    await until(lambda: "+new" in rows(panel.activity.changes, "a.txt"))


async def test_the_history_tells_of_the_merge(engine, project, panel):
    task = await finished(engine, panel, 'write("a.txt", "new")')
    await says(card := panel.delivery, "Ready to merge")
    await press_when_offered(card, "Merge")
    await says(card, "Merged into main")
    assert [each.text for each in (await panel.activity.history.read(task.id))[:2]] == ["Merged", "Completed"]


async def test_the_title_stands_above_the_diff(engine, project, panel):
    task = await finished(engine, panel, 'write("a.txt", "new")')
    await says(panel.delivery, "Ready to merge")
    panel.activity.open_changes()
    assert task.title in texts(panel)


async def test_a_refusal_is_shown_whole_and_a_conflict_goes_to_the_agent(engine, repo, project, panel):
    code = 'write("README.md", "both" if "<<<<" in open("README.md").read() else "theirs")'
    task = await finished(engine, panel, code)
    await says(card := panel.delivery, "Ready to merge")
    (repo / "README.md").write_text("mine")
    press(button(card, "Merge"), Qt.Key.Key_Return)
    await until(card.reasons.sentences.isVisible)
    assert card.reasons.sentences.text().endswith(
        "uncommitted edits in README.md. Commit, stash or move them first."
    )

    commit_file(repo, "README.md", "mine")
    await press_when_offered(card, "Check again")
    await says(card, "Conflicts with main")
    await press_when_offered(card, "Hand to the agent")
    await until(card.isHidden)
    await reaches(engine, task, "completed")
    await says(card, "Ready to merge")
    assert not card.reasons.sentences.isVisible()
    click(card.counts)
    await until(lambda: "+both" in rows(panel.activity.changes, "README.md"))


async def test_a_task_that_changed_nothing_offers_no_merge(engine, project, panel):
    await finished(engine, panel, "")
    await says(panel.delivery, "Nothing to merge")
    assert not buttons(panel, "Merge")


async def test_a_pull_request_shows_ci_refusals_and_staleness_and_merges(engine, repo, panel, github):
    git(repo, "push", "-q", str(github.bare), "main")
    git(repo, "remote", "add", "origin", github.remote_url)
    scripted_agent(engine)
    host = engine.forges.create(ForgeInput.parse({"api_url": github.url, "token": TOKEN}))
    await add_project(engine, repo, delivery="pull_request")
    task = await finished(engine, panel, 'write("a.txt", "a")', "pr_open")
    await says(card := panel.delivery, "Pull request #1 into main")
    assert buttons(card, "Open the pull request")

    github.statuses[task.head_commit].append({"context": "tests", "state": "success"})
    await press_when_offered(card, "Check again")
    await until(lambda: card.ci.isVisible() and card.ci.text() == "CI passing")
    github.pulls[1]["refusal"] = "Two approvals are required."
    await press_when_offered(card, "Merge")
    await until(lambda: "Two approvals are required." in card.reasons.sentences.text())

    github.refusal = (503, "Down", {})
    await press_when_offered(card, "Check again")
    await until(lambda: "may be out of date" in card.reasons.sentences.text())
    github.refusal = github.pulls[1]["refusal"] = None
    await engine.forges.test(host.id)
    await press_when_offered(card, "Squash")
    await says(card, "Merged into main")
    assert github.pulls[1]["state"] == "closed" and not card.reasons.sentences.isVisible()
    assert not buttons(card, "Revert…")


async def test_a_pull_request_that_fails_on_top_of_its_target_can_be_handed_over_or_forced(
    engine, repo, panel, github
):
    git(repo, "push", "-q", str(github.bare), "main")
    git(repo, "remote", "add", "origin", github.remote_url)
    scripted_agent(engine)
    engine.forges.create(ForgeInput.parse({"api_url": github.url, "token": TOKEN}))
    await add_project(engine, repo, delivery="pull_request", check_command=check_command())
    await finished(engine, panel, 'write("a.txt", "a")', "pr_open")
    commit_file(repo, "b.txt", "b")
    git(repo, "push", "-q", str(github.bare), "main")
    await press_when_offered(card := panel.delivery, "Merge")
    await until(lambda: buttons(card, "Hand to the agent"))
    assert card.reasons.sentences.text() == "It fails the project's check on top of main."
    await press_when_offered(card, "Merge without the check…")
    click((await shown(panel, Question)).accept_button)
    await says(card, "Merged into main")


async def test_the_changes_tab_gives_way_for_a_task_without_a_branch(engine, project, panel):
    await finished(engine, panel, 'write("a.txt", "new")')
    await says(panel.delivery, "Ready to merge")
    panel.activity.open_changes()
    await until(lambda: "+new" in rows(panel.activity.changes, "a.txt"))
    panel.show_task(add_task(engine, hold=True).id)
    await until(lambda: panel.conversation.isVisible() and not panel.delivery.isVisible())
