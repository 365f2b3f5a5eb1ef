import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.swarms import PRESETS
from agentcal_desktop.services.support.inputs import ConfigInput, ProjectInput, TaskInput
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.swarm.form import SwarmForm
from agentcal_desktop.views.swarm.project_line import OutputDialog, SwarmLine
from agentcal_desktop.views.task_panel.panel import TaskPanel
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.qt import button, choose, click, press, shown, submit, texts, type_into
from tests.support.swarms import Swarm, private_tmux
from tests.support.task_panel import unfold_properties
from tests.support.terminal import Witness
from tests.support.waiting import until


@pytest.fixture(autouse=True)  # before the engine, which copies the environment
def swarm(clean_environment, repo, monkeypatch):
    with private_tmux(monkeypatch):
        yield Swarm(repo)


@pytest.fixture
def show(qtbot):
    def show(widget):
        qtbot.addWidget(widget)
        widget.show()
        return widget

    return show


async def test_a_found_swarm_is_taken_on_with_a_preset_and_an_edited_command(context, swarm, show):
    projects = context.engine.projects
    project = await projects.create(ProjectInput.parse({"path": str(swarm.repo)}))
    line = show(SwarmLine(context, project))
    await context.settled()
    assert f"A swarm was found in {swarm.folder}" in texts(line)
    click(button(line, "Use a swarm"))
    form = await shown(line, SwarmForm)
    choose(form.preset, "Its id (OpenClaw)")
    type_into(form.commands["spawn"], "go.sh 'two words {id}")
    assert form.preset.currentText() == "Custom commands"
    await submit(form)
    assert "Start: a quote is not closed" in form.error.text()
    type_into(form.commands["spawn"], "go.sh 'two words' {id}")
    await submit(form)
    saved = projects.get(project.id)
    assert saved.swarm_dir == str(swarm.folder)
    by_id = {action: PRESETS["task_id"][action] for action in ("redirect", "kill")}
    assert saved.swarm_commands == {"spawn": ["go.sh", "two words", "{id}"], **by_id}
    assert not context.engine.inbox.open_items()


async def test_status_clean_up_and_an_unreadable_registry(context, swarm, show):
    swarm.write({"id": "a", "status": "done"})
    line = show(SwarmLine(context, await swarm.add_to(context.engine)))
    click(button(line, "Status"))
    dialog = await shown(line, OutputDialog)
    assert dialog.output.text() == "a done"
    click(button(dialog, "Close"))
    click(button(line, "Clean up"))
    assert not swarm.calls("cleanup.sh")
    click((await shown(line, Question)).accept_button)
    click(button(await shown(line, OutputDialog), "Close"))
    assert swarm.records() == []
    swarm.registry.write_text("[{")
    await until(lambda: "not valid JSON" in line.errors.text())


async def test_the_panel_shows_the_swarms_word_attaches_and_tells_of_a_failed_redirect(
    context, swarm, show, tmp_path
):
    engine, errors, terminal = context.engine, [], Witness(tmp_path)
    engine.environment["TERMINAL"] = str(terminal.program)
    engine.settings.update(ConfigInput.parse({"min_free_memory_mb": 0, "agent_memory_mb": 0}))
    context.error_raised.connect(errors.append)
    await swarm.add_to(engine)
    task = engine.tasks.spawn(engine.tasks.create(TaskInput.parse({"title": "Fix it"})).id)
    task = await engine.tasks.acted_on(task.id)
    panel = show(TaskPanel(context))
    panel.show_task(task.id)
    (record,) = swarm.records()
    swarm.write(record | {"status": "Marinating"})
    unfold_properties(panel)
    await until(lambda: f"Marinating · {record['id']}" in texts(panel))
    click(button(panel, "Attach terminal"))
    assert f"={task.tmux_session}" in (await until(terminal.seen))["args"]

    swarm.replace_script("redirect-agent.sh", "echo No luck; exit 1")
    type_into(panel.reply.message, "Hello")
    click(button(panel, "Redirect"))
    assert "No luck" in (await until(lambda: errors))[0]

    swarm.write(record | {"status": "ci-failed", "pr": 7, "reviews": {"codex": "approved"}})
    await until(lambda: panel.properties.ci.text() == "CI failing")
    assert panel.properties.pull_request.words == "#7"


@pytest.mark.parametrize("wanted", [True, False])
async def test_the_form_that_adds_a_repository_offers_its_swarm(context, swarm, show, wanted):
    window = show(QWidget())
    form = ProjectForm(context, window)
    form.open()
    assert not form.swarm.isVisible()
    type_into(form.path, str(swarm.repo))
    await context.settled()
    assert form.swarm.isVisible()
    if wanted:
        press(form.swarm, Qt.Key.Key_Space)
    await submit(form)
    (project,) = context.engine.projects.all()
    assert project.swarm_dir == (str(swarm.folder) if wanted else None)
    assert not context.engine.inbox.open_items()
