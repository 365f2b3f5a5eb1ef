from agentcal_desktop.models.diff_drafts import Draft
from tests.support.contests import add_contest, attempts_of, awaits
from tests.support.qt import button, click
from tests.support.waiting import reaches, until


async def test_changes_are_asked_of_the_chosen_attempt_or_of_all(bench, window, person):
    engine, contest = bench.engine, add_contest(bench.engine, "touch a.txt", "touch b.txt")
    first, second = await awaits(engine, contest)
    window.show_page("review")
    pane = await person.reads(contest)
    person.press("2")
    assert not pane.has_been_read
    await person.reads(contest)
    pane.viewer.drafts.add(draft := Draft("b.txt"))
    pane.viewer.drafts.edit(draft, "Why empty?")
    person.press("R")
    assert pane.request.hint.text() == "Your comment on the diff goes with it."
    assert button(pane.request, "To attempt 2").isChecked()
    person.type("Again")
    person.press("Return")
    await until(lambda: engine.tasks.messages(second.id) and pane.request.isHidden())
    assert "Why empty?" in engine.tasks.messages(second.id)[0].text and not engine.tasks.messages(first.id)
    window.page.model.start_over(None)
    await window.context.settled()
    assert "Greet" in person.findings()

    person.press("R")
    click(button(pane.request, "To all attempts"))
    person.type("Again, all")
    person.press("Return")
    await until(lambda: [len(engine.tasks.messages(one.id)) for one in (first, second)] == [1, 2])


async def test_a_stopped_contest_is_listed_if_an_attempt_can_be_picked(bench, window, person):
    engine = bench.engine
    contest, barren = (
        add_contest(engine, "touch a.txt", "sleep 60"),
        add_contest(engine, "exit 1", "sleep 60"),
    )
    await reaches(engine, (await attempts_of(engine, contest))[0], "completed")
    for one in (contest, barren):
        await engine.tasks.kill(one.id)
    assert engine.review_list.count() == 1
    window.show_page("review")
    await person.reads(contest)
    assert [(row.task_id, row.is_open) for row in window.page.list.rows] == [(contest.id, True)]
    person.press("M")
    await person.sees(contest, "Ready to merge")


async def test_a_pick_that_was_undone_or_merged_elsewhere_leaves_no_undo_or_size(bench, window, person):
    engine, contest = bench.engine, add_contest(bench.engine, "touch a.txt", "touch b.txt")
    await awaits(engine, contest)
    window.show_page("review")
    page = window.page
    await person.reads(contest)
    person.press("M")
    await until(lambda: page.decisions.isVisible() and page.list.rows[0].size)
    await engine.contests.undo_pick(contest.id)
    await until(lambda: page.decisions.isHidden() and page.list.rows[0].size is None)
    await person.reads(contest)
    person.press("M")
    await until(page.decisions.isVisible)
    await person.sees(contest, "Ready to merge")
    await bench.merge(contest)
    await until(page.decisions.isHidden)
