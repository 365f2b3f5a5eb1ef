"""The run's MCP server, driven by the official client with no app running."""

import asyncio
import subprocess
import sys

from mcp import Client, StdioServerParameters, stdio_client

from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.services.mcp.run_tools import MOST
from tests.support.waiting import until

MODULE = "agentcal_desktop.services.mcp.run_tools"
SECRET = "s3cret-value-123"


def connect(run):
    program, *arguments = module_argv(MODULE)
    return Client(
        stdio_client(StdioServerParameters(command=program, args=[*arguments, str(run.folder.path)]))
    )


async def test_progress_and_proposals_are_logged_masked_and_bounded(runner):
    run = runner("print('begun'); wait_for('never')", env={"A_KEY": SECRET}, secret_env=["A_KEY"]).launch()
    run.shows("begun")
    async with connect(run) as client:
        await client.call_tool("report_progress", {"message": f"Found {SECRET}"})
        await client.call_tool("propose_memory", {"text": "Use tabs", "scope": "project", "evidence": SECRET})
        for bad in ({"title": " "}, {"title": "x" * 201}, {"title": "A", "priority": "now"}):
            assert (await client.call_tool("propose_task", bad)).is_error
        misspelt = await client.call_tool("propose_task", {"title": "B", "details": "Lost"})
        assert misspelt.is_error and "details: there is no such argument" in misspelt.content[0].text
        replies = [await client.call_tool("propose_task", {"title": "A"}) for _ in range(21)]

    assert run.texts("note") == ["Found ********"]
    memory, *tasks = run.events("proposal")
    assert (memory["what"], memory["text"]) == ("memory", "Use tabs")
    assert memory["fields"] == {
        "text": "Use tabs",
        "scope": "project",
        "stated_by_user": False,
        "evidence": "*" * 8,
    }
    assert tasks[0]["fields"] == {"title": "A", "description": "", "priority": "medium"}
    assert len({task["id"] for task in tasks}) == MOST["proposed tasks"]
    assert replies[-1].is_error and "at most 20" in replies[-1].content[0].text


async def test_questions_wait_their_turn_and_are_answered_or_withdrawn(runner):
    run = runner()
    (run.folder.path / "question-stale").touch()
    async with connect(run) as client:
        first = asyncio.create_task(
            client.call_tool("ask_person", {"question": "One?", "options": ["a", "b"]})
        )
        (request,) = await until(lambda: run.events("request"))
        second = asyncio.create_task(client.call_tool("ask_person", {"question": "Two?"}))
        await client.call_tool("report_progress", {"message": "Still here"})
        assert run.events("request") == [request]
        assert request["options"] == ["a", "b"] and "key" not in request
        assert run.folder.has_open_question()

        run.answer(request, "b", "Because.")
        assert (await first).content[0].text == "b\nBecause."
        await until(lambda: len(run.events("request")) == 2)
        second.cancel()
        await until(lambda: len(run.events("answer")) == 3)

    withdrawn = "The question was withdrawn."
    assert run.texts("answer") == [withdrawn, "Answered: b\nBecause.", withdrawn]
    assert not run.folder.has_open_question()


def test_it_loads_neither_the_store_nor_qt():
    code = f"import sys, {MODULE}; print({{'sqlmodel', 'sqlalchemy', 'PySide6'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
