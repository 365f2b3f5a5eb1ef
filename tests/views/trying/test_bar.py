from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.settings.editor import EditorSettings
from agentcal_desktop.views.task_panel.panel import TaskPanel
from agentcal_desktop.views.trying.bar import ReadyRun, TryBar
from agentcal_desktop.views.trying.forms import EditorCommandForm, EditsForm, RunCommandForm
from agentcal_desktop.views.trying.output import OutputWindow
from agentcal_desktop.views.trying.running import RunningApps
from tests.support.previews import fetched, serving
from tests.support.qt import (
    button,
    buttons,
    click,
    pick_from_menu,
    press,
    shown,
    submit,
    texts,
    type_into,
    visible,
)
from tests.support.repos import commit_file
from tests.support.terminal import Witness
from tests.support.waiting import until


async def test_run_opens_the_app_once_and_each_task_has_its_own(context, bench, host, opened):
    first, second = await bench.done("echo one > a"), await bench.done("touch b")
    bar = host(TryBar(context))
    bar.show_task(first)
    click(button(bar, "Run"))
    await until(lambda: buttons(bar, "Stop"))
    bar.show_task(second)
    assert buttons(bar, "Run") and not buttons(bar, "Output")
    assert await fetched((await until(lambda: opened))[0], "a") == "one\n"

    bar.show_task(first)
    await until(lambda: "localhost:" in bar.control.status.words)
    click(button(bar, "Output"))
    output = await shown(bar.window(), OutputWindow)
    await until(lambda: "\nready" in output.text.text())
    bar.toggle_run()
    await until(lambda: buttons(bar, "Run") and buttons(output, "Run again"))
    assert len(opened) == 1

    bar.show_task(await bench.merge(first) and bench.now(first))
    await until(lambda: not bar.window().findChildren(OutputWindow))
    assert bar.isHidden()


async def test_a_missing_command_is_asked_for_and_a_refusal_can_be_allowed(
    context, bench, host, opened, tmp_path
):
    commit_file(bench.repo, "package.json", '{"scripts": {"dev": "vite"}, "devDependencies": {"vite": "5"}}')
    await bench.change(run_command=None)
    (data := tmp_path / "data.txt").write_text("rows")
    bar = host(TryBar(context))
    bar.show_task(await bench.done("touch a"))
    bar.toggle_run()
    form = await shown(bar.window(), RunCommandForm)
    await until(lambda: "$AGENTCAL_PORT" in form.command.text())
    type_into(form.command, f"cat {data}")
    await submit(form)

    output = await shown(bar.window(), OutputWindow)
    (need,) = await until(lambda: visible(output, QCheckBox))
    assert f"Read {data}" in need.toolTip()
    assert bar.control.status.words == "Blocked by the sandbox"
    click(button(output, "Allow and try again"))
    await until(lambda: output.state.text() == "Ended by itself" and output.text.text().endswith("rows"))
    assert not opened and context.cached.project(bench.project.id).sandbox.folders == [f"{data}:ro"]


async def test_all_ready_tasks_run_together_and_are_named(context, bench, host, opened):
    ready = host(ReadyRun(context))
    ready.show_project(bench.project.id)
    await context.settled()
    assert ready.isHidden()
    for name in ("a", "b"):
        await bench.done(f"echo {name} > {name}", title=f"Write {name}")
    await until(lambda: "Write b" in ready.control.run_button.toolTip())
    click(button(ready, "Run all ready"))
    (address,) = await until(lambda: opened)
    assert [await fetched(address, name) for name in "ab"] == [
        "a\n",
        "b\n",
    ] and f"{bench.project.name}: 2 tasks, merged together" in texts(ready)
    click(button(ready, "Output"))
    await until(lambda: "Merged for this run: Write a · Write b" in texts(ready.window()))


async def test_an_editor_is_asked_for_then_remembered_and_edits_are_committed(
    context, engine, bench, host, tmp_path
):
    engine.environment["PATH"] = f"{Path.home()}/bin"
    for program in ("sh", "touch", "bwrap", "python3"):
        Path.home().joinpath("bin", program).symlink_to(f"/usr/bin/{program}")
    task, witness = await bench.done("touch a"), Witness(tmp_path)
    bar = host(TryBar(context))
    bar.show_task(task)
    click(button(bar, "Open in editor"))
    form = await shown(bar.window(), EditorCommandForm)
    type_into(form.command, f"{witness.program} -n")
    await submit(form)
    assert (await until(witness.seen))["args"] == ["-n", task.worktree_path]

    Path.home().joinpath("bin", "zed").symlink_to(witness.program)
    click(button(bar, "Choose an editor"))
    await shown(bar, QMenu)
    pick_from_menu(bar, "Zed")
    await until(lambda: witness.seen()["args"] == [task.worktree_path])
    assert context.cached.config.editor == "zed"

    Path(task.worktree_path, "mine").touch()
    bar.show_task(task)
    click((await until(lambda: buttons(bar, "1 file not committed")))[0])
    await submit(await shown(bar.window(), EditsForm))
    await until(lambda: not buttons(bar, "1 file not committed"))
    assert set(await bench.shown(task)) == {"a", "mine"}


async def test_settings_store_the_editors_command(context, host):
    settings = host(EditorSettings(context))
    type_into(settings.command, "emacsclient -c")
    press(settings.command, Qt.Key.Key_Return)
    await until(lambda: settings.editor.currentText() == "Your own command")
    assert (context.cached.config.editor, context.cached.config.editor_command) == (
        "command",
        "emacsclient -c",
    )


async def test_the_project_form_stores_the_teardown_command(context, bench, host):
    form = ProjectForm(context, host(QWidget()), bench.project)
    form.open()
    form.tabs.setCurrentIndex(2)
    type_into(form.teardown, "make drop")
    await submit(form)
    assert context.cached.project(bench.project.id).teardown_command == "make drop"


async def test_the_tasks_panel_has_the_bar_and_the_evidence(context, bench, host, opened):
    task = await bench.done("echo hi > a; echo Proved > $AGENTCAL_EVIDENCE/report.md")
    panel = host(TaskPanel(context))
    panel.show_task(task.id)
    await until(lambda: panel.evidence.isVisible() and panel.evidence.report.shown_text() == "Proved")
    click(button(panel, "Run"))
    assert await fetched((await until(lambda: opened))[0], "a") == "hi\n"


async def test_an_edit_made_while_the_app_runs_is_noticed_and_listed_afresh(context, engine, bench, host):
    task = await bench.done("touch a")
    bar = host(TryBar(context))
    bar.show_task(task)
    await engine.previews.run_task(task.id)
    await serving(engine, task.id)
    Path(task.worktree_path, "run.log").touch()
    await until(lambda: buttons(bar, "1 file not committed"))
    Path(task.worktree_path, "a").write_text("fixed")
    click(bar.edits)
    assert list((await shown(bar.window(), EditsForm)).choices) == ["a", "run.log"]
    assert (await engine.previews.edits(task.id)).tracked == ["a"]


async def test_an_edit_that_a_merge_left_behind_can_still_be_found(context, engine, bench, host):
    task = await bench.done("touch a")
    Path(task.worktree_path, "a").write_text("mine")
    await bench.merge(task)
    bar = host(TryBar(context))
    bar.show_task(bench.now(task))
    click((await until(lambda: buttons(bar, "1 file was not merged, and is still in the worktree")))[0])
    assert buttons(bar, "Open in editor") and not buttons(bar, "Run")
    form = await shown(bar.window(), EditsForm)
    assert any(text.endswith(task.worktree_path) for text in texts(form)) and not buttons(form, "Commit")


async def test_every_running_app_can_be_stopped_and_a_combined_one_goes_out_of_date(
    context, engine, bench, host
):
    await bench.change(teardown_command='test -n "$AGENTCAL_TASK_ID"')
    apps, errors, name = host(RunningApps(context)), [], bench.project.name
    context.error_raised.connect(errors.append)
    first, second = await bench.done("touch a"), await bench.done("touch b", title="Second")
    await engine.previews.run_ready(bench.project.id)
    await engine.previews.run_task(second.id)
    await until(lambda: buttons(apps, "Stop “Second”"))
    click(button(apps, "Stop “Second”"))
    await until(lambda: not buttons(apps, "Stop “Second”"))
    await bench.merge(first)
    await context.settled()
    assert buttons(apps, f"Stop “{name}, all ready”")
    await bench.done("touch c")
    click((await until(lambda: buttons(apps, f"Stop “{name}, out of date”")))[0])
    await until(lambda: apps.isHidden() and errors)
    assert "teardown command exited with code 1" in errors[0]
