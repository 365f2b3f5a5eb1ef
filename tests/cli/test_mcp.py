import json
import os
import sys
from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters

from tests.support.agents import SCRIPTED, script


@asynccontextmanager
async def connected(home):
    command = ["-m", "agentcal_desktop", "mcp", "--home", str(home.root)]
    async with Client(
        StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    ) as client:

        async def use(tool, /, refused=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert result.is_error == refused, result.content
            return result.content[0].text if refused else json.loads(result.content[0].text)

        yield client, use


async def test_the_official_client_drives_tasks_and_schedules(home, running):
    code = script("print('began'); 'go ' + 'left' in prompt or time.sleep(600); print('went left')")
    async with connected(home) as (_, use):
        assert [agent["name"] for agent in (await use("list_agents"))["agents"]] == ["Script"]
        assert await use("list_projects") == {"projects": []}
        task = await use(
            "create_task", title="Walk", description=code, agent_id="script", scratch=True, hold=True
        )
        named = {"task_id": task["id"][:8]}
        assert (await use("wait_task", **named, timeout_seconds=0))["timed_out"]
        assert (await use("spawn_task", **named))["status"] == "running"
        assert [slot["id"] for slot in (await use("get_forecast"))["tasks"]] == [task["id"]]
        assert (await use("kill_task", **named))["status"] == "failed"
        await use("retry_task", **named)
        await use("spawn_task", **named)
        await use("redirect_task", **named, message="go left")
        ended = await use("wait_task", **named)
        assert (ended["status"], ended["timed_out"]) == ("completed", False)
        assert "went left" in [line["message"] for line in (await use("get_task_logs", **named))["lines"]]
        assert (await use("list_tasks", status="completed"))["total"] == 1
        assert "no agent would hear" in await use("redirect_task", **named, message="late", refused=True)

        assert len((await use("preview_schedule", cron_expr="0 9 * * 1-5", count=2))["times"]) == 2
        await use("create_schedule", name="Audit", cron_expr="@yearly", description="Audit the dependencies")
        changed = await use("update_schedule", schedule_id="audit", enabled=False)
        assert (changed["enabled"], changed["description"]) == (False, "Audit the dependencies")
        await use("delete_schedule", schedule_id="audit")
        assert await use("list_schedules") == {"schedules": []}


async def test_it_has_none_of_the_tokens_power(home, running):
    running(
        "POST", "/agents", {"name": "Root", "type": "command", "command": SCRIPTED, "permissions": "full"}
    )
    async with connected(home) as (client, use):
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert not [name for name in names if any(word in name for word in ("inbox", "answer", "approve"))]
        assert "Only the person" in await use("create_task", title="x", agent_id="Root", refused=True)
        refusal = await use("create_schedule", name="x", cron_expr="@yearly", agent_id="Root", refused=True)
        assert "Only the person" in refusal
        assert not (await use("create_task", title="x", hold=True))["trusted"]
        await use("spawn_task", task_id="../inbox/1?", refused=True)


async def test_every_tool_refuses_an_unknown_argument(home, running):
    async with connected(home) as (client, use):
        for tool in (await client.list_tools()).tools:
            assert "colour, size: there is no such argument" in await use(
                tool.name, colour=1, size=2, refused=True
            )
        assert "depends_on" in await use("create_task", title="x", after=["abcd"], refused=True)
    assert running("GET", "/tasks") == []


async def test_the_list_of_tasks_takes_filters(home, running, filterable):
    async with connected(home) as (_, use):
        for name, value in (("needs_you", True), ("schedule_id", "nightly"), ("external_id", "J-1")):
            assert [task["id"] for task in (await use("list_tasks", **{name: value}))["tasks"]] == [
                filterable[name]
            ]
        assert (await use("list_tasks", landing="merged,reverted"))["total"] == 0
        assert "landing" in await use("list_tasks", landing="landed", refused=True)


async def test_it_reads_the_landing_and_the_merge_queue_and_cannot_merge(home, running, repo):
    running("POST", "/projects", {"path": str(repo), "check_command": "true"})
    async with connected(home) as (client, use):
        task = await use("create_task", title="Write", description=script("write('a.txt')"))
        await use("wait_task", task_id=task["id"])
        [brief] = (await use("list_tasks"))["tasks"]
        assert (brief["checks_passed"], brief["landing_reason"]) == (True, None)
        assert (await use("get_merge_queue"))["tasks"] == [
            {"id": task["id"], "landing": "ready", "reason": None, "partners": []}
        ]
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools if "merge" in tool.name] == ["get_merge_queue"]
