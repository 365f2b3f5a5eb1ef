"""The main job, with the real CLIs."""

import json
import threading
from pathlib import Path

import psutil
import pytest

from agentcal_desktop.domain.logs import Kind
from tests.support.repos import commit_file, git
from tests.support.waiting import log_text, reaches, until

LITERAL = "/init --help @README.md $HOME `id` 'one' \"two\" 中文"
VERDICT = {
    "type": "object",
    "properties": {"approved": {"type": "boolean"}},
    "required": ["approved"],
    "additionalProperties": False,
}
ALL_THREE = pytest.mark.parametrize("kind", ["codex", "claude", "gemini"])
ALL_FOUR = pytest.mark.parametrize("kind", ["codex", "codex-classic", "claude", "gemini"])


@ALL_FOUR
async def test_it_edits_runs_and_commits_in_a_worktree(engine, repo, cli, start):
    config = cli.config.read_bytes()
    (repo / ".env").write_text("COPIED=1\n")
    (repo / ".claude").mkdir()
    commit_file(repo, ".claude/notes.md", "Notes.\n")
    cli.script(
        cli.write("greeting.txt", "hello\n"),
        cli.run("git add -A && git commit -m Greet"),
        cli.say("Usage limit reached: 429, rate limit exceeded. That is only prose."),
    )
    task = await reaches(engine, await start(cli, LITERAL, "- " + LITERAL), "completed", seconds=90)

    assert git(repo, "log", "--format=%s", f"main..{task.branch}") == "Greet"
    assert git(repo, "diff", "--name-only", "main", task.branch) == "greeting.txt"
    assert task.result.endswith("That is only prose.")
    assert task.tokens == 3 * 1050
    assert (task.cost_usd is not None) == (cli.kind == "claude")
    lines = engine.logs.read(task.id)
    assert [(line.tool, "greeting.txt" in line.message) for line in lines if line.kind == Kind.TOOL] == [
        ("edit", True),
        ("run", False),
    ]
    assert any(line.kind == Kind.OUTPUT and "1 file changed" in line.message for line in lines)
    assert f"{LITERAL}\n\n- {LITERAL}" in cli.sent_text(0)
    assert "A repository." not in cli.sent_text(0)  # @README.md was not read in
    assert cli.config.read_bytes() == config
    assert engine.agents.all()[0].limited_until is None


@ALL_THREE
async def test_redirects_reach_the_model_once_each_even_as_it_finishes(engine, cli, start):
    working, finishing = threading.Event(), threading.Event()
    cli.script(cli.run("echo one") | {"until": working}, cli.say("First.") | {"until": finishing})
    cli.script(cli.say("Second."))
    task = await start(cli, "Tidy the zebra")
    for number, (gate, text) in enumerate(
        [(working, "Use tabs.\nNot spaces."), (finishing, "/also this")], 1
    ):
        await until(lambda: len(cli.server.requests) == number)  # noqa: B023
        engine.tasks.redirect(task.id, text)
        commands = engine.logs.folder(task.id, 1).commands_path
        await until(lambda: commands.exists() and json.dumps(text) in commands.read_text())  # noqa: B023
        gate.set()
    task = await reaches(engine, task, "completed")

    assert "Tidy the zebra" in cli.sent_text(-1)
    assert cli.sent_text(-1).count("Use tabs.\nNot spaces.") == 1
    assert cli.sent_text(-1).count("/also this") == 1
    assert [message.delivery for message in engine.tasks.messages(task.id)] == ["delivered"] * 2
    assert [line.kind for line in engine.logs.read(task.id)].count(Kind.RECEIPT) == 2


@ALL_THREE
async def test_a_retry_after_a_kill_resumes_the_conversation(engine, repo, cli, start):
    commands = ["expr 4000 + 242", "touch waiting && sleep 300"]
    cli.script(*map(cli.run, commands))
    task = await start(cli, allowed_commands=commands)
    await until(lambda: (path := engine.tasks.get(task.id).worktree_path) and Path(path, "waiting").exists())
    runner = psutil.Process(engine.logs.folder(task.id, 1).read_state().pid)
    processes = runner.children(recursive=True)
    assert runner.memory_info().rss < 25 << 20

    assert (await engine.tasks.kill(task.id)).status == "failed"
    assert not [process for process in processes if process.is_running()]

    cli.script(cli.say("Finished."))
    engine.tasks.retry(task.id)
    task = await reaches(engine, task, "completed")
    first, second = sorted(engine.tasks.runs(task.id), key=lambda run: run.number)
    assert (first.outcome, first.conversation_id) == ("killed", second.conversation_id)
    assert "4242" in cli.sent_text(-1)
    assert git(repo, "diff", "--name-only", "main", task.branch) == "waiting"
    assert second.input_tokens in (1000, 2000)  # Codex counts a reply only once its tools have run
    assert task.tokens <= 3 * 1050


@ALL_THREE
async def test_a_kill_while_the_model_thinks_keeps_the_conversation(engine, cli, start):
    thinking = threading.Event()
    cli.script(cli.run("expr 4000 + 242"), cli.say("Unheard.") | {"until": thinking}, cli.say("Finished."))
    task = await start(cli, "Tidy the zebra", allowed_commands=["expr 4000 + 242"])
    await until(lambda: len(cli.server.requests) == 2, 90)
    await engine.tasks.kill(task.id)
    thinking.set()

    engine.tasks.retry(task.id)
    await reaches(engine, task, "completed")
    assert "Tidy the zebra" in cli.sent_text(-1) and "4242" in cli.sent_text(-1)


@pytest.mark.parametrize("kind", ["gemini"])
async def test_a_first_message_that_the_server_refused_is_sent_again_whole(engine, cli, start):
    error = {"code": 400, "message": "Not now."}
    cli.script({"status": 400, "body": {"error": error}, "repeat": True})
    task = await start(cli, prompt="Tidy the zebra, by the rules.")
    await reaches(engine, task, "failed", seconds=90)

    cli.server.steps[:] = [cli.say("Finished.")]
    engine.tasks.retry(task.id)
    await reaches(engine, task, "completed")
    assert cli.sent_text(-1).count("Tidy the zebra, by the rules.") == 1


@pytest.mark.parametrize("kind", ["gemini"])
async def test_a_redirect_while_the_model_thinks_keeps_the_work_so_far(engine, repo, cli, start):
    thinking = threading.Event()
    cli.script(cli.run("expr 4000 + 242"), cli.run("touch late") | {"until": thinking}, cli.say("Finished."))
    task = await start(cli, "Tidy the zebra", allowed_commands=["expr 4000 + 242", "touch late"])
    await until(lambda: len(cli.server.requests) == 2, 90)
    engine.tasks.redirect(task.id, "Touch nothing.")
    await until(lambda: "at its next step" in log_text(engine, task))
    thinking.set()
    task = await reaches(engine, task, "completed")

    assert all(words in cli.sent_text(-1) for words in ("Tidy the zebra", "4242", "Touch nothing."))
    assert not git(repo, "diff", "--name-only", "main", task.branch)


@ALL_THREE
async def test_a_conversation_that_is_gone_begins_anew(engine, cli, start, tmp_path):
    """With all that a run can be offered: a skill, a schema, a model and an effort."""
    skill = tmp_path / "offered" / "skills" / "tidy" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: tidy\ndescription: Sorts the zebra imports.\n---\nSort them.\n")
    cli.script(cli.answer({"approved": True}))
    model = {"codex": "gpt-5.4", "claude": "claude-sonnet-4-6", "gemini": "gemini-2.5-pro"}[cli.kind]
    task = await start(
        cli,
        "Judge the zebra",
        agent={"model": model, "effort": "low"},
        conversation_id="01900000-0000-7000-8000-000000000000",
        resume_prompt="Go on from before.",
        skills_folder=str(skill.parents[2]),
        output_schema=VERDICT,
    )
    task = await reaches(engine, task, "completed", seconds=90)

    assert json.loads(task.result) == {"approved": True}
    assert "could not be resumed" in log_text(engine, task)
    sent, request = cli.sent_text(0), cli.server.requests[0]
    assert "Judge the zebra" in sent and "Go on from before." not in sent
    assert "Sorts the zebra imports." in sent
    assert "approved" in json.dumps(request) and "additionalProperties" in json.dumps(request)
    if cli.kind != "gemini":
        assert request["model"] == model
        assert (request.get("reasoning") or request["output_config"])["effort"] == "low"


@ALL_FOUR
async def test_a_question_through_mcp_gets_its_answer(engine, cli, start):
    cli.script(cli.call("ask_person", question="Which colour?", options=["red", "teal"]), cli.say("Painted."))
    task = await start(cli, tools=True)
    (question,) = await until(lambda: engine.inbox.open_items(task.id), 90)
    assert (question.kind, question.text, question.options) == ("question", "Which colour?", ["red", "teal"])
    engine.inbox.answer(question.id, "teal", "And make it matt.")
    await reaches(engine, task, "completed")

    assert "And make it matt." in cli.sent_text(-1)


@pytest.mark.parametrize("kind", ["gemini"])
async def test_the_argument_that_gemini_adds_to_every_tool_is_not_refused(engine, cli, start):
    cli.script(cli.call("report_progress", message="Half way", wait_for_previous=True), cli.say("Done."))
    task = await reaches(engine, await start(cli, tools=True), "completed", seconds=90)
    assert "Half way" in [line.message for line in engine.logs.read(task.id) if line.kind == Kind.NOTE]
