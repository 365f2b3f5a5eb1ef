import html
import json
import logging
import re
from datetime import timedelta

import pytest

from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.domain.states import Status, TaskKind
from agentcal_desktop.services.agents.service import announce
from agentcal_desktop.services.engine import Engine
from agentcal_desktop.services.inbox.service import open_item
from agentcal_desktop.services.tasks import transitions
from agentcal_desktop.store.database import Rule, When
from agentcal_desktop.store.tables import AgentRow, InboxRow, TaskRow
from tests.support.agents import add_task, script, scripted_agent
from tests.support.chat_service import DISCORD, SECRET, TELEGRAM, add_channel
from tests.support.inbox import ended_task
from tests.support.schedules import add_schedule, tasks_of
from tests.support.waiting import reaches, until

NASTY = "@everyone <img src=x> <!channel> __init__.py & =1+1"
LONG = "".join(f"line {n} 中文 😀 <b> & more\n" for n in range(300))


def finish(engine, task=None, title="A task", result="Done.", status=Status.COMPLETED, **fields):
    task = task or add_task(engine, title=title, hold=True)
    with engine.store.write() as transaction:
        row = transaction.task(task.id).sqlmodel_update({"result": result, "phase": "deliver"} | fields)
        transaction.move(row, Status.RUNNING)
        transitions.deliver(transaction, row, status)
    return task


async def drained(engine):
    await until(lambda: not any(channel.pending for channel in engine.notifications.channels()))


def titles(chat):
    return [post.json["title"] for post in chat.accepted]


def line_numbers(texts):
    return [int(number) for text in texts for number in re.findall(r"line\s(\d+)", text)]


async def test_discord_gets_execute_webhook_requests(engine, chat):
    await add_channel(engine, DISCORD)
    finish(engine, title=NASTY, result=LONG)
    await drained(engine)
    (post,) = chat.accepted
    assert (post.path, post.content_type) == (
        f"/api/webhooks/123456789012345678/{SECRET}",
        "application/json",
    )
    assert post.json["tts"] is False
    assert post.json.keys() <= {"content", "tts", "wait"}
    headline = post.json["content"].splitlines()[0]
    assert headline == "Completed: @\u200beveryone <img src=x> <\u200b!channel> \\_\\_init\\_\\_.py & =1+1"


async def test_the_title_says_what_became_of_the_work(engine, chat):
    await add_channel(engine, chat.webhook)
    for landing in (Landing.READY, Landing.NO_CHANGES):
        ended_task(engine, "Work", landing=landing)
        await drained(engine)
    assert titles(chat) == ["Ready to merge: Work", "No changes: Work"]


async def test_telegram_gets_send_message_requests_with_escaped_html(engine, chat):
    await add_channel(engine, TELEGRAM)
    finish(engine, title=NASTY, result="a < b && c\n<script>")
    await drained(engine)
    (post,) = chat.accepted
    assert (post.path, post.content_type) == (f"/bot123456789:{SECRET}/sendMessage", "application/json")
    assert (post.json["chat_id"], post.json["parse_mode"]) == (-1001234567890, "HTML")
    text = re.sub("</?b>", "", post.json["text"])
    assert not re.search(r"[<>]|&(?!lt;|gt;|amp;|quot;|#\d+;|#x[0-9a-f]+;)", text)  # all that Telegram reads
    shown = html.unescape(text).replace("\u200b", "").replace("\xa0", " ").splitlines()
    assert shown == [f"Completed: {NASTY}", "a < b && c", "<script>"]


def utf16(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.mark.parametrize(
    ("url", "text_of", "size", "limit"),
    [
        (DISCORD, lambda sent: sent["content"], utf16, 2000),
        (TELEGRAM, lambda sent: html.unescape(re.sub("</?b>", "", sent["text"])), utf16, 4096),
        (f"wecombot://{SECRET}", lambda sent: sent["text"]["content"], lambda text: len(text.encode()), 2048),
        (
            f"feishu://{SECRET}",
            lambda sent: sent["content"]["text"],
            lambda text: len(json.dumps(text)),
            20_000,
        ),
        (
            "dingtalk://abcdef123456",
            lambda sent: sent["text"]["content"],
            lambda text: len(json.dumps(text)),
            20_000,
        ),
        ("whatsapp://abcdef@123456/+15550001111", lambda sent: sent["text"]["body"], utf16, 4096),
        (
            "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ",
            lambda sent: sent["attachments"][0]["text"],
            len,
            40_000,
        ),
        (
            "ntfy://127.0.0.1:{port}/nightly",
            lambda sent: sent["message"],
            lambda text: len(text.encode()),
            4096,
        ),
        ("http://127.0.0.1:{port}/hook", lambda sent: sent["message"], len, 40_000),
    ],
    ids=["discord", "telegram", "wecom", "feishu", "dingtalk", "whatsapp", "slack", "ntfy", "webhook"],
)
async def test_a_long_result_reaches_its_target_whole_within_the_limit(
    engine, chat, monkeypatch, url, text_of, size, limit
):
    monkeypatch.setattr("apprise.url.URLBase.throttle", lambda *_, **__: None)
    schedule = await add_schedule(engine, name="@everyone", targets=[url.format(port=chat.port)])
    finish(engine, engine.schedules.run_now(schedule.id), result=LONG)
    await drained(engine)
    texts = [text_of(post.json) for post in chat.accepted]
    assert max(map(size, texts)) <= limit
    assert line_numbers(texts) == list(range(300))
    assert not any("@everyone" in str(post.json) for post in chat.accepted)


@pytest.mark.parametrize(
    ("url", "body", "headers"),
    [
        (DISCORD, {"message": "You are being rate limited.", "retry_after": 0.4}, {"Retry-After": "1"}),
        (TELEGRAM, {"ok": False, "error_code": 429, "parameters": {"retry_after": 1}}, {}),
    ],
    ids=["discord", "telegram"],
)
async def test_a_429_is_waited_out_and_no_part_is_sent_twice(engine, chat, url, body, headers):
    chat.script = [None, (429, body, headers)]
    schedule = await add_schedule(engine, targets=[url])
    finish(engine, engine.schedules.run_now(schedule.id), result=LONG)
    await drained(engine)
    assert chat.accepted[1].at - chat.refused[0].at >= timedelta(seconds=1)
    texts = [post.json.get("content") or html.unescape(post.json["text"]) for post in chat.accepted]
    assert line_numbers(texts) == list(range(300))


async def test_an_outage_and_a_restart_lose_nothing(idle_engine, home, chat, caplog):
    caplog.set_level(logging.DEBUG)
    await idle_engine.start()
    channel = await add_channel(idle_engine, chat.webhook)
    await chat.stop()
    for title in "123":
        finish(idle_engine, title=title)
    assert "reached" in await until(lambda: idle_engine.notifications.get(channel.id).last_error)
    await idle_engine.stop()
    await chat.start()
    chat.script = [(503, {}, {})]
    restarted = Engine(home)
    await restarted.start()
    await drained(restarted)
    assert titles(chat) == ["Completed: 1", "Completed: 2", "Completed: 3"]
    assert restarted.notifications.get(channel.id).last_error is None
    assert SECRET not in caplog.text
    await restarted.stop()


async def test_channels_that_hang_delay_no_other(engine, chat):
    for number in range(10):
        await add_channel(engine, f"json://127.0.0.1:{chat.port}/hang{number}?rto=100")
    await add_channel(engine, chat.webhook)
    finish(engine, title="1")
    await until(lambda: chat.hanging == 10)
    finish(engine, title="2")
    await until(lambda: titles(chat) == ["Completed: 1", "Completed: 2"])


async def test_a_plain_webhook_keeps_its_path_and_query(engine, chat):
    await add_channel(engine, f"HTTP://127.0.0.1:{chat.port}/Hooks/a%20b/?Key=x%2By&method=1")
    finish(engine, title=NASTY)
    await drained(engine)
    (post,) = chat.accepted
    assert post.path == "/Hooks/a%20b/?Key=x%2By&method=1"
    assert (post.json["message"], post.json["type"]) == ("Done.", "success")


async def test_slack_gets_no_control_sequence(engine, chat):
    await add_channel(engine, "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ")
    finish(engine, title=NASTY, result="<@U123> <https://a.example|b>")
    await drained(engine)
    (message,) = chat.accepted[0].json["attachments"]
    assert "<" not in message["title"] + message["text"]


async def test_a_notice_that_is_refused_steps_aside(engine, chat):
    await add_channel(engine, chat.webhook)
    chat.script = [(400, {}, {})]
    finish(engine, title="1")
    finish(engine, title="2")
    await drained(engine)
    assert titles(chat) == ["Completed: 2", "Completed: 1"]


async def test_a_notice_is_undone_with_its_event(idle_engine, chat):
    channel = await add_channel(idle_engine, chat.webhook)
    task = add_task(idle_engine)
    idle_engine.extensions.rules.append(Rule(When.ANNOUNCING, lambda _: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        finish(idle_engine, task)
    assert idle_engine.notifications.get(channel.id).pending == 0


async def test_what_is_announced(engine, chat):
    await add_channel(engine, chat.webhook)
    deaf = await add_channel(engine, f"{chat.webhook}/2", events=[])
    agent = scripted_agent(engine)
    for kind in (TaskKind.REVIEW, TaskKind.STAGE):
        with engine.store.write() as transaction:
            part = transaction.add_task(TaskRow(title=kind, kind=kind, hold=True))
        finish(engine, part)
    with engine.store.write() as transaction:
        transaction.add_task(
            TaskRow(title="History", kind=TaskKind.SWARM, status=Status.COMPLETED, pr_url="x")
        )
    finish(engine, title="Fix", status=Status.PR_OPEN, pr_url="https://forge.example/pull/1")
    await reaches(engine, add_task(engine, "sys.exit(3)", title="Break", project_id=None), "failed")
    with engine.store.write() as transaction:
        open_item(transaction, InboxRow(kind="notice", text="Log in again."))
    for minutes in (30, 31):
        with engine.store.write() as transaction:
            row = transaction.session.get_one(AgentRow, agent.id)
            row.limited_until = transaction.now + timedelta(minutes=minutes)
            announce(transaction, row)
    await drained(engine)
    assert titles(chat) == [
        "Pull request open: Fix",
        "Failed: Break",
        "AgentCal needs you",
        "Usage limit: Script",
    ]
    assert engine.notifications.get(deaf.id).last_sent_at is None


async def test_an_early_result_is_held_until_the_set_time_and_sent_once(engine, chat):
    scripted_agent(engine)
    await add_channel(engine, chat.webhook, name="Phone")
    fields = {"interval_seconds": 3, "wake_offset_seconds": 3, "description": script("print('All safe.')")}
    schedule = await add_schedule(engine, targets=["phone"], **fields)
    (task,) = await until(lambda: tasks_of(engine, schedule))
    assert task.created_at < schedule.next_run_at
    await until(lambda: chat.accepted)
    assert chat.accepted[0].at >= schedule.next_run_at
    assert "All safe." in chat.accepted[0].json["message"]
    assert len(chat.accepted) == 1 or chat.accepted[1].at >= schedule.next_run_at + timedelta(seconds=3)


async def test_a_held_result_does_not_hold_others(engine, chat):
    await add_channel(engine, chat.webhook, name="Phone")
    schedule = await add_schedule(engine, targets=["Phone"], interval_seconds=3600, wake_offset_seconds=3600)
    finish(engine, (await until(lambda: tasks_of(engine, schedule)))[0])
    finish(engine, title="Other")
    await until(lambda: chat.accepted and engine.notifications.channels()[0].pending == 1)
    assert titles(chat) == ["Completed: Other"]
    assert engine.notifications.next_held() == schedule.next_run_at
