import asyncio
import json
import socket
from zoneinfo import ZoneInfo

import pytest

from agentcal_desktop.services.api import stream
from agentcal_desktop.services.api.server import ApiServer
from tests.support.agents import SCRIPTED, add_task, script, scripted_agent
from tests.support.repos import git
from tests.support.waiting import until


async def heard(socket, is_last):
    messages = []
    while not messages or not is_last(messages[-1]):
        messages.append(await socket.receive_json(timeout=60))
    return messages


async def test_a_program_does_the_main_job(api, repo):
    await api("POST", "/projects", {"path": str(repo)}, expect=201)
    await api("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED}, expect=201)
    code = "print('up'); later.strip() or time.sleep(60); write('note', later)"
    async with api.session.ws_connect(f"{api.url}/ws") as socket:
        task = await api(
            "POST", "/tasks", {"title": "T", "description": script(code), "hold": True}, expect=201
        )
        path = f"/tasks/{task['id']}"
        await api("POST", f"{path}/spawn", expect=200)
        await heard(socket, lambda message: message["data"].get("line") == "up")
        await api("DELETE", path, expect=409)
        assert (await api("POST", f"{path}/kill"))["task"]["status"] == "failed"
        assert (await heard(socket, lambda message: message["event"] == "task:failed"))[-1]["data"]["error"]
        await api("POST", f"{path}/spawn", expect=409)
        await api("POST", f"{path}/retry")
        await heard(socket, lambda message: message["data"].get("line") == "up")
        await api("POST", f"{path}/redirect", {"message": "in blue"})
        done = (await heard(socket, lambda message: message["event"] == "task:completed"))[-1]["data"]["task"]
    assert git(repo, "show", f"{done['branch']}:note") == "in blue"
    assert [run["outcome"] for run in await api("GET", f"{path}/runs")] == ["killed", "succeeded"]
    line = await api("POST", f"{path}/logs", {"message": "noted"}, expect=201)
    assert await api("GET", f"{path}/logs?after={line['seq'] - 1}") == [line]
    await api("DELETE", path, expect=204)
    await api("GET", path, expect=404)


async def test_fields_read_back_as_given_and_lists_are_paged(api):
    fields = {
        "title": "<b>你好</b>",
        "description": "List<String>\r\n\t__init__",
        "max_retries": 0,
        "hold": True,
    }
    task = await api("POST", "/tasks", fields)
    assert task.items() >= (fields | {"estimated_duration_min": 30, "priority": "medium"}).items()
    changed = await api("PUT", f"/tasks/{task['id']}", task | {"priority": "HIGH"})
    assert changed.items() >= (fields | {"priority": "high"}).items()
    other = await api("POST", "/tasks", {"title": "Other"})
    await api("POST", f"/tasks/{other['id']}/spawn", expect=202)
    page = await api.send("GET", "/tasks?limit=1&offset=1&status=queued,running")
    assert ([one["id"] for one in page.body], page.headers["X-Total-Count"]) == ([task["id"]], "2")
    assert len(await api("GET", "/tasks?q=你好")) == 1


@pytest.mark.parametrize(
    ("zone", "start", "minutes", "days"),
    [
        ("Asia/Shanghai", "2027-03-10T23:00Z", 30, ["2027-03-11"]),
        ("Asia/Shanghai", "2027-03-10T15:30Z", 60, ["2027-03-10", "2027-03-11"]),
        ("America/Los_Angeles", "2027-03-15T07:00Z", 30, ["2027-03-15"]),
        ("America/Los_Angeles", "2027-03-15T06:30Z", 30, ["2027-03-14"]),
    ],
)
async def test_a_task_is_on_its_local_days(api, engine, zone, start, minutes, days):
    engine.store.zone = ZoneInfo(zone)
    await api(
        "POST",
        "/tasks",
        {"title": "T", "scheduled_at": start, "estimated_duration_min": minutes, "hold": True},
    )
    march = [f"2027-03-{day:02}" for day in range(9, 17)]
    assert [day for day in march if (await api("GET", f"/calendar/daily?date={day}"))["tasks"]] == days
    week = await api("GET", "/calendar/weekly?date=2027-03-14")
    assert (week["week_start"], week["week_end"]) == ("2027-03-08", "2027-03-14")
    month = await api("GET", "/calendar/monthly?date=2027-03")
    assert (month["from"], month["to"], len(month["tasks"])) == ("2027-03-01", "2027-03-31", 1)


async def test_missed_events_are_replayed_as_they_were_then(api):
    task = await api("POST", "/tasks", {"title": "First", "hold": True})
    await api("PUT", f"/tasks/{task['id']}", {"title": "Second"})
    async with api.session.ws_connect(f"{api.url}/ws?after=0") as socket:
        await api("DELETE", f"/tasks/{task['id']}")
        messages = await heard(socket, lambda message: message["event"] == "task:deleted")
    assert [(one["id"], one["data"]["task"]["title"]) for one in messages] == [
        (1, "First"),
        (2, "Second"),
        (3, "Second"),
    ]


async def test_a_flood_loses_no_line_and_a_client_that_stops_reading_is_dropped(api, engine, monkeypatch):
    monkeypatch.setattr(stream, "_SECONDS_TO_READ", 1)
    scripted_agent(engine)
    reader, writer = await asyncio.open_connection(*api.url.removeprefix("http://").split(":"))
    writer.write(
        b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
    )
    await reader.readuntil(b"\r\n\r\n")
    code = "print('\\n'.join(f'{n:0200}' for n in range(200_000))); time.sleep(60)"
    tasks = [add_task(engine, code, project_id=None) for _ in range(3)]
    await until(lambda: all(engine.logs.count(task.id) == 200_000 for task in tasks), 90)
    await until(lambda: not api.server._stream._sockets)
    writer.close()
    for task in tasks:
        assert (await api("POST", f"/tasks/{task.id}/kill"))["task"]["status"] == "failed"
        assert int((await api("GET", f"/tasks/{task.id}/logs?after=199999&limit=1"))[0]["message"]) == 199_999


async def test_a_taken_port_is_left_alone_and_the_port_can_change(idle_engine, configure):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        configure(port=port)
        server = ApiServer(idle_engine)
        await server.start(None)
        assert f"Port {port} is taken" in server.notice and server.url in server.notice
    configure(port=0)
    configure(port=port)
    await until(lambda: json.loads(idle_engine.home.api_file.read_text())["url"].endswith(f":{port}"))
    await server.stop()
    assert not idle_engine.home.api_file.exists()
