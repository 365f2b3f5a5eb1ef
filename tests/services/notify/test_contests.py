from tests.services.notify.test_delivery import drained, titles
from tests.support.chat_service import add_channel
from tests.support.contests import add_contest, awaits


async def test_a_contest_is_announced_once_and_its_attempts_never(engine, chat):
    await add_channel(engine, chat.webhook)
    contest = add_contest(engine, "touch a", "touch b", "exit 1", project_id=None)
    await awaits(engine, contest)
    engine.tasks.archive(contest.id)
    engine.tasks.restore(contest.id)
    await awaits(engine, contest)
    await drained(engine)
    assert titles(chat) == ["Needs you: Greet"]
