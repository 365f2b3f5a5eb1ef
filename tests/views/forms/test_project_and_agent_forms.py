import shlex
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit

from agentcal_desktop.services.support.inputs import AgentInput, ProjectInput
from agentcal_desktop.views.agents.form import AgentForm
from agentcal_desktop.views.projects.form import ProjectForm
from tests.support.qt import button, choose, click, pick_from_menu, press, shown, submit, type_into
from tests.support.waiting import until


@pytest.fixture
async def project_form(idle_window):
    click(button(idle_window, "Add a project"))
    return await shown(idle_window, ProjectForm)


@pytest.fixture
async def agent_form(idle_window):
    click(button(idle_window, "Add an agent"))
    return await shown(idle_window, AgentForm)


async def test_a_project_is_added_from_the_folder_chooser(project_form, idle_engine, repo):
    click(button(project_form, "Browse…"))
    name = (await shown(project_form, QFileDialog)).findChild(QLineEdit)
    name.setText(str(repo))
    press(name, Qt.Key.Key_Return)
    await until(project_form.path.text)
    type_into(project_form.commands.rows["setup"].input, "make deps")
    type_into(project_form.copy_files, ".env\n\n config/local.toml ")
    await submit(project_form)
    [project] = idle_engine.projects.all()
    assert (project.name, project.path, project.setup_command) == (repo.name, str(repo), "make deps")
    assert project.copy_files == [".env", "config/local.toml"]


async def test_a_folder_that_is_no_repository_is_refused_in_the_form(project_form, tmp_path):
    (folder := tmp_path / "plain").mkdir()
    type_into(project_form.path, str(folder))
    await submit(project_form)
    assert "not a git repository" in project_form.error.text()
    assert project_form.path.text() == str(folder)


async def test_renaming_a_project_keeps_its_argument_list(idle_window, idle_engine, repo):
    given = {"path": str(repo), "setup_command": ["echo", "a b"]}
    project = await idle_engine.projects.create(ProjectInput.parse(given))
    press(idle_window.sidebar.projects.rows[project.id], Qt.Key.Key_Right)
    pick_from_menu(idle_window, "Edit")
    form = await shown(idle_window, ProjectForm)
    type_into(form.name, "shop")
    await submit(form)
    [after] = idle_engine.projects.all()
    assert (after.name, after.setup_command) == ("shop", ["echo", "a b"])


async def test_a_command_agent_is_added(agent_form, idle_engine):
    choose(agent_form.type, "Command")
    type_into(agent_form.command, shlex.join([sys.executable, "my script.py"]))
    type_into(agent_form.slots, "2")
    type_into(agent_form.environment, "KEY=a=b\n\nOTHER=c")
    await submit(agent_form)
    [agent] = idle_engine.agents.all()
    assert (agent.name, agent.command, agent.slots) == ("Command", [sys.executable, "my script.py"], 2)
    assert idle_engine.agents.launch_details(agent.id)[1]["KEY"] == "a=b"


@pytest.mark.parametrize(
    ("command", "environment", "complaint"),
    [("", "", "Give the command"), ("run 'x", "", "quote"), ("run", "A=1\noops", "Line 2")],
)
async def test_a_bad_agent_is_refused_in_the_form(agent_form, idle_engine, command, environment, complaint):
    choose(agent_form.type, "Command")
    type_into(agent_form.command, command)
    type_into(agent_form.environment, environment)
    await submit(agent_form)
    assert complaint in agent_form.error.text()
    assert not idle_engine.agents.all()


async def test_full_access_comes_with_a_warning(agent_form, idle_engine, tmp_path):
    type_into(agent_form.command, str(tmp_path / "absent"))
    click(button(agent_form, "Full access"))
    assert "without asking you" in agent_form.access.text()
    await submit(agent_form)
    assert idle_engine.agents.all()[0].permissions == "full"


async def test_editing_the_environment_keeps_the_hidden_values(idle_window, idle_engine):
    given = {"name": "A", "type": "command", "command": [sys.executable], "env": {"KEY": "secret"}}
    agent = idle_engine.agents.create(AgentInput.parse(given))
    await until(idle_window.sidebar.agents.rows[agent.id].isVisible)
    click(idle_window.sidebar.agents.rows[agent.id])
    form = await shown(idle_window, AgentForm)
    assert "secret" not in form.environment.text()
    form.environment.appendPlainText("MORE=1")
    await submit(form)
    environment = idle_engine.agents.launch_details(agent.id)[1]
    assert (environment["KEY"], environment["MORE"]) == ("secret", "1")
