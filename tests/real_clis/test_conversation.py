from pathlib import Path

from agentcal_desktop.domain.conversations import Command
from agentcal_desktop.domain.logs import Progress, Step
from tests.support.real_clis import BOTH
from tests.support.waiting import reaches


@BOTH
async def test_a_turn_is_summed_up_with_its_plan_files_and_commands(engine, cli, start):
    def read_the_readme(_request):
        folder = Path(engine.tasks.get(task.id).worktree_path)
        return {"tool": "Read", "input": {"file_path": str(folder / "README.md")}}

    if cli.kind == "codex":
        plan = [{"step": "Read", "status": "completed"}, {"step": "Greet", "status": "in_progress"}]
        cli.script(cli.use("update_plan", {"plan": plan}), cli.run("cat README.md"))
    else:
        for subject in ("Read", "Greet"):
            cli.script({"tool": "TaskCreate", "input": {"subject": subject, "description": subject}})
        for number, status in (("1", "completed"), ("2", "in_progress")):
            cli.script({"tool": "TaskUpdate", "input": {"taskId": number, "status": status}})
        cli.script(read_the_readme)
    cli.script(
        cli.write("a, b.txt", "hello\n"), cli.run("exit 3"), cli.run("echo fine"), cli.say("**Done.**")
    )
    task = await start(cli)
    await reaches(engine, task, "completed", seconds=90)

    (turn,) = engine.conversations.read(task.id).entries
    assert turn.work.plan == [Step("Read", Progress.COMPLETED), Step("Greet", Progress.IN_PROGRESS)]
    assert (turn.work.files_read, turn.work.files_changed) == (["README.md"], ["a, b.txt"])
    assert turn.work.commands == [Command("exit 3", failed=True), Command("echo fine")]
    assert [moment.text for moment in turn.moments] == ["**Done.**"]


@BOTH
async def test_the_persons_own_setting_turns_the_plan_off(engine, cli, start):
    if cli.kind == "codex":
        cli.config.write_text(f"tools.update_plan.enabled = false\n{cli.config.read_text()}")
        cli.script(cli.use("update_plan", {"plan": [{"step": "Read", "status": "pending"}]}))
    else:
        cli.env["CLAUDE_CODE_ENABLE_TODO_TOOLS"] = "0"
        cli.script({"tool": "TaskCreate", "input": {"subject": "Read", "description": "Read"}})
    cli.script(cli.say("Done."))
    task = await reaches(engine, await start(cli), "completed", seconds=90)
    assert engine.conversations.read(task.id).entries[0].work.plan == []
