"""A contest goes on in the conversation of the attempt that was picked."""

from tests.support.agents import add_project
from tests.support.contests import add_contest, awaits
from tests.support.real_clis import BOTH
from tests.support.repos import git
from tests.support.waiting import reaches


@BOTH
async def test_a_revision_resumes_the_picked_conversation(engine, repo, cli, configure):
    configure(min_free_memory_mb=0, agent_memory_mb=0)
    await add_project(engine, repo, sandbox={})
    agent = cli.register(engine, slots=1)
    cli.script(cli.write("a.txt", "A"), cli.say("I took the high road."), cli.say("I took the low road."))
    contest = add_contest(engine, agent, agent)
    first, _ = await awaits(engine, contest)
    await engine.contests.pick(contest.id, first.id)

    cli.script(cli.write("b.txt", "B"), cli.say("Added."))
    engine.tasks.revise(contest.id, "Add b.")
    done = await reaches(engine, contest, "completed", seconds=90)
    assert "high road" in cli.sent_text(-1)
    assert "low road" not in cli.sent_text(-1)
    assert engine.tasks.runs(contest.id)[0].conversation_id == engine.tasks.runs(first.id)[0].conversation_id
    assert git(repo, "diff", "--name-only", "main", done.branch).split() == ["a.txt", "b.txt"]
    assert done.tokens == 5 * 1050
