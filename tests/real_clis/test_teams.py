"""Reviewers and the shipped pipelines. One agent runs at a time, so one script serves them all in turn."""

from pathlib import Path

import pytest

from agentcal_desktop.services.features.pipelines.specs import PipelineInput
from agentcal_desktop.services.support.inputs import TaskInput
from tests.support.agents import add_project
from tests.support.repos import git
from tests.support.waiting import reaches, until

pytestmark = pytest.mark.timeout(400)

APPROVED = {"verdict": "approved", "summary": "Good.", "findings": []}
PASS = {"verdict": "pass", "comment": ""}


def planned(key, after=()):
    return {
        "key": key,
        "title": key,
        "description": "",
        "depends_on": list(after),
        "files": [key],
        "estimate_min": 5,
    }


@pytest.fixture
async def begin(engine, repo, configure):
    async def begin(cli, template):
        """Gives the pipeline, still held, and a function that makes the step which writes one of its files."""
        configure(max_concurrent_agents=1)
        await add_project(engine, repo)
        cli.register(engine)
        given = PipelineInput.parse({"title": "Greet", "template": template, "hold": True})
        pipeline = engine.pipelines.create(given)
        folder = f"docs/work/greet-{pipeline.id[:8]}"
        return pipeline, lambda name, text="text": cli.run(
            f"mkdir -p {folder} && echo {text} > {folder}/{name}"
        )

    return begin


async def answer(engine, kind, *reply):
    [item] = await until(engine.inbox.open_items, 180)
    assert item.kind == kind, item.text
    engine.inbox.answer(item.id, *reply)


async def files_delivered(engine, repo, pipeline):
    done = await reaches(engine, pipeline, "completed", seconds=240)
    return {Path(name).name for name in git(repo, "diff", "--name-only", "main", done.branch).split()}


async def test_a_reviewer_rejects_the_author_fixes_and_the_reviewer_approves(
    engine, repo, real_cli, tmp_path
):
    author, judge = real_cli("codex"), real_cli("claude")
    author_id = author.register(engine).id
    await add_project(engine, repo, reviewers=[judge.register(engine).id])
    finding = {"file": "code", "line": 1, "severity": "major", "message": "It says bad."}
    author.script(
        author.run("echo bad > code"),
        author.say("Done."),
        author.run("echo good > code"),
        author.say("Fixed."),
    )
    judge.script(
        judge.run("echo meddled > code"),
        judge.run("cat code | tr a-z A-Z"),
        judge.answer({"verdict": "rejected", "summary": "No.", "findings": [finding]}),
        judge.answer(APPROVED),
    )
    task = engine.tasks.create(TaskInput.parse({"title": "Write it", "agent_id": author_id}))
    task = await reaches(engine, task, "completed", seconds=180)
    assert "MEDDLED" not in judge.sent_text() and "+bad" in judge.sent_text(0)
    assert "code:1 (major) It says bad." in author.sent_text(-1)
    assert (git(repo, "show", f"{task.branch}:code"), task.reviews["claude"]) == ("good", "approved")


async def test_the_software_factory_with_a_question_a_rejected_gate_and_a_send_back(
    engine, repo, real_cli, begin
):
    pipeline, write = await begin(cli := real_cli("claude"), "software-factory")
    done = cli.say("Done.")
    cli.script(
        cli.call("ask_person", question="In which language?", options=["Welsh"]),
        write("requirements.md"),
        done,
    )
    cli.script(
        write("requirements.md", "more"), done, write("design.md"), done, cli.run("echo bad > code"), done
    )
    cli.script(write("test-report.md"), cli.answer({"verdict": "send_back", "comment": "It greets nobody."}))
    cli.script(cli.run("echo good > code"), done, cli.answer(PASS), write("release-notes.md"), done)
    engine.tasks.spawn(pipeline.id)
    await answer(engine, "question", "Welsh")
    await answer(engine, "gate", "reject", "Too thin.")
    await answer(engine, "gate", "approve")
    await answer(engine, "gate", "approve")
    expected = {"requirements.md", "design.md", "code", "test-report.md", "release-notes.md"}
    assert await files_delivered(engine, repo, pipeline) == expected
    assert "Too thin." in cli.sent_text() and "It greets nobody." in cli.sent_text()
    assert "They answered: Welsh" in cli.sent_text(-1) and "Your role: Release" in cli.sent_text(-1)


async def test_design_split_build_with_a_plan_that_is_corrected(engine, repo, real_cli, begin):
    pipeline, write = await begin(cli := real_cli("codex"), "design-split-build")
    done, approved = cli.say("Done."), cli.answer(APPROVED)
    cli.script(write("design.md"), done, approved, approved)
    cli.script(cli.answer({"tasks": [planned("a", ["a"])]}), cli.answer({"tasks": [planned("a")]}), approved)
    cli.script(write("test-plan.md"), done, cli.run("echo a > a"), done, approved, cli.answer(PASS), approved)
    engine.tasks.spawn(pipeline.id)
    await answer(engine, "gate", "approve")
    assert await files_delivered(engine, repo, pipeline) == {"design.md", "test-plan.md", "a"}
    assert "form a cycle" in cli.sent_text() and not cli.server.steps


async def test_the_swarm_is_merged_and_reviewed_as_a_whole(engine, repo, real_cli, begin):
    pipeline, _ = await begin(cli := real_cli("codex"), "swarm")
    cli.script(cli.answer({"tasks": [planned("a"), planned("b")]}))
    cli.script(
        cli.run("echo one > a"),
        cli.say("Done."),
        cli.run("echo two > b"),
        cli.say("Done."),
        cli.answer(APPROVED),
    )
    engine.tasks.spawn(pipeline.id)
    await answer(engine, "gate", "approve")
    assert await files_delivered(engine, repo, pipeline) == {"a", "b"}
    assert "+one" in cli.sent_text(-1) and "+two" in cli.sent_text(-1)
