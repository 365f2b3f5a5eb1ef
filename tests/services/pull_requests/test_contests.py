from tests.support.contests import add_contest, awaits


async def test_only_the_picked_attempt_gets_a_pull_request(engine, flow, github):
    contest = add_contest(engine, "touch a.txt", "touch b.txt; echo Made b.")
    _, second = await awaits(engine, contest)
    assert not github.pulls
    await engine.contests.pick(contest.id, second.id)
    opened = await flow.settled(contest)
    (pull,) = github.pulls.values()
    assert (pull["title"], "Made b." in pull["body"]) == ("Greet", True)
    assert github.tip(opened.branch) == second.head_commit
    assert "undo_pick" not in opened.actions
