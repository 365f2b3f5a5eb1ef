import asyncio
import io
import json
import os
import subprocess
import sys

import aiohttp
import pytest

from tests.support.agents import SCRIPTED


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test"},
        {"Host": "127.0.0.1.example.test:80"},
        {"Origin": "https://example.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
async def test_no_web_page_gets_in_even_with_the_token(api, headers):
    await api("POST", "/tasks", {"title": "T"}, headers=headers, expect=403)
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await api.session.ws_connect(f"{api.url}/ws", headers=headers)
    assert await api("GET", "/tasks", headers={"Host": "LocalHost:3100"}) == []


async def test_everyday_calls_need_no_token_and_power_does(api, repo):
    plain = await api("POST", "/agents", {"name": "A", "type": "codex"}, token=False, expect=201)
    task = await api("POST", "/tasks", {"title": "T", "hold": True}, token=False, expect=201)
    full = await api(
        "POST", "/agents", {"name": "F", "type": "command", "command": SCRIPTED, "permissions": "full"}
    )
    for call in [
        ("POST", "/projects", {"path": str(repo)}),
        ("PUT", "/system/config", {"paused": True}),
        ("POST", "/inbox/any", {"answer": "approve"}),
        ("PUT", f"/agents/{plain['id']}", {"command": ["true"]}),
        ("PUT", f"/agents/{plain['id']}", {"env": {}}),
        ("PUT", f"/agents/{plain['id']}", {"permissions": "full"}),
        ("POST", "/tasks", {"title": "T", "agent_id": full["id"]}),
        ("POST", "/tasks", {"title": "T", "fallback_agent_id": full["id"]}),
        ("PUT", f"/tasks/{task['id']}", {"agent_type": "command"}),
    ]:
        await api(*call, token=False, expect=401)
        await api(*call, headers={"Authorization": "Bearer wrong"}, expect=401)


@pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="Only root can stand in for another account."
)
async def test_another_account_needs_the_token(api):
    code = """
import http.client, encodings.idna, os, sys
os.setuid(65534)
for headers in ({}, {"Authorization": sys.argv[2]}):
    connection = http.client.HTTPConnection(sys.argv[1])
    connection.request("GET", "/api/tasks", headers=headers)
    print(connection.getresponse().status)
"""
    argv = [sys.executable, "-c", code, api.url.removeprefix("http://"), f"Bearer {api.server.token}"]
    assert (await asyncio.to_thread(subprocess.check_output, argv, text=True)).split() == ["401", "200"]


async def test_the_token_and_keys_are_private(api, engine):
    agent = await api(
        "POST",
        "/agents",
        {"name": "A", "type": "command", "command": ["env"], "env": {"MY_KEY": "hunter2-hunter2"}},
    )
    await api("PUT", f"/agents/{agent['id']}", agent)
    assert engine.agents.launch_details(agent["id"])[1]["MY_KEY"] == "hunter2-hunter2"
    assert api.server.token not in str(engine.agents.launch_details(agent["id"]))
    assert "hunter2" not in json.dumps(await api("GET", "/agents"))
    assert not any(b"hunter2" in path.read_bytes() for path in engine.home.root.glob("agentcal.*"))
    assert {path.stat().st_mode & 0o777 for path in (engine.home.api_file, engine.home.secrets_file)} == {
        0o600
    }


async def test_bad_input_gets_a_clear_refusal_and_changes_nothing(api):
    as_json = {"Content-Type": "application/json"}
    for status, options in [
        (415, {"data": '{"title": "T"}'}),
        (413, {"data": io.BytesIO(b" " * (5 << 20)), "headers": as_json}),
        *(
            (400, {"data": text, "headers": as_json})
            for text in ("{", "[]", "[" * 100_000, '{"title": "\\ud800"}', b"\xff")
        ),
    ]:
        assert (await api("POST", "/tasks", expect=status, **options))["error"]
    for fields in [
        {"title": " "},
        {"title": "x" * 501},
        {"description": "x" * 500_001},
        {"depends_on": ["x"] * 1001},
        {"depends_on": ["nothing"]},
        {"scheduled_at": "2026-02-31T10:00"},
        {"max_retries": -1},
        {"agent_id": "nobody"},
        {"titel": "T"},
    ]:
        await api("POST", "/tasks", {"title": "T"} | fields, expect=400)
    for path in (
        "/tasks?limit=-1",
        "/tasks?status=odd",
        "/calendar/daily?date=2026-02-31",
        "/calendar/monthly?date=2026-13",
    ):
        await api("GET", path, expect=400)
    await api("GET", "/nothing", expect=404)
    assert await api("GET", "/tasks") == []
