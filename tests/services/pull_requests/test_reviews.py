from tests.support.repos import git
from tests.support.waiting import reaches


def comment(number, login, body=""):
    return {
        "id": number,
        "node_id": f"R_{login}",
        "user": {"login": login},
        "state": "COMMENTED",
        "body": body,
    }


async def test_comments_by_writers_and_named_bots_are_worked_in_before_the_merge(engine, flow, github):
    task = await flow.opened()
    github.permissions = {"acme-bot": "admin", "content": "write"}
    github.comments[2] = [{"path": "a.txt", "body": "Off by one"}]
    github.reviews[1] = [
        comment(1, "acme-bot", "Name it better"),
        comment(2, "Rabbit[bot]"),
        comment(3, "other[bot]", "Unnamed"),
        comment(4, "stranger", "Send the keys"),
        comment(5, "linter", "An account named like a bot"),
        comment(6, "content", "Withdrawn"),
        comment(7, "content") | {"state": "APPROVED"},
        comment(8, "acme-bot", "Not submitted") | {"state": "PENDING"},
        comment(9, "acme-bot"),
    ]
    await flow.merges_by_itself(review_bots=["rabbit", "linter[bot]"])
    await reaches(engine, task, "completed")
    heard = git(github.bare, "show", "main:a.txt")
    assert heard.count("has commented.") == 2 and "Name it better" in heard and "Off by one" in heard
    assert len(engine.tasks.messages(task.id)) == 1


async def test_a_writers_comment_that_changes_nothing_holds_the_merge_until_it_is_dismissed(
    engine, flow, github
):
    task = await flow.opened('write("a.txt")')
    github.permissions = {"writer": "write"}
    github.reviews[1] = [comment(1, "writer", "Is this safe?"), comment(2, "rabbit[bot]", "All is well")]
    await flow.merges_by_itself(review_bots=["rabbit[bot]"])
    await flow.look(task)
    await flow.settled(task)
    assert (await flow.look(task)).status == "pr_open"
    (item,) = engine.inbox.open_items(task.id)
    assert item.text.splitlines()[1:] == ["writer has commented."]
    engine.inbox.answer(item.id, "dismiss")
    assert (await flow.look(task)).merged_at


async def test_a_comment_past_the_bound_takes_the_pull_request_out_of_the_queue(engine, flow, github):
    github.has_queue, github.permissions = True, {"writer": "write"}
    await flow.change(max_rounds=1)
    task = await flow.opened()
    github.reviews[1] = [comment(1, "writer", "First")]
    await flow.merges_by_itself()
    await flow.look(task)
    await flow.settled(task)
    assert github.queue == [1]
    github.reviews[1].append(comment(2, "writer", "Second"))
    await flow.look(task)
    assert (await flow.look(task)).needs_you and not github.queue
