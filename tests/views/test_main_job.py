"""From an empty home to a commit on a branch, through the widgets alone."""

import shlex

from PySide6.QtCore import Qt

from agentcal_desktop.views.agents.form import AgentForm
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.task_form.form import TaskForm
from agentcal_desktop.views.widgets.growing import PlainText
from tests.support.agents import SCRIPTED, script
from tests.support.qt import button, buttons, choose, click, press, shown, submit, texts, type_into, visible
from tests.support.repos import git
from tests.support.task_panel import unfold_properties
from tests.support.waiting import until


def live_log(window):
    return "\n".join(each.text() for each in visible(window.panel.conversation, PlainText))


async def test_a_task_is_created_watched_redirected_killed_retried_and_committed(
    window, engine, repo, tmp_path
):
    click(button(window, "Add a project"))
    form = await shown(window, ProjectForm)
    type_into(form.path, str(repo))
    await submit(form)

    click(button(window, "Add an agent"))
    form = await shown(window, AgentForm)
    choose(form.type, "Command")
    type_into(form.command, shlex.join(SCRIPTED))
    await submit(form)

    go_on = tmp_path / "go-on"
    click(button(window, "New task"))
    form = await shown(window, TaskForm)
    type_into(form.title, "Write the greeting")
    work = f"""
        print("heard the redirect" if prompt.count("French") > 1 else "thinking")
        wait_for({str(go_on)!r})
        write("greeting.txt", "bonjour")
    """
    type_into(form.description, script(work))
    await submit(form)

    [task] = engine.tasks.active()
    week = window.page.board
    assert len(window.page.model.days) == 7
    block = await until(lambda: next(week.pieces_of(task.id), None))
    week.reveal(block)
    click(week.viewport(), week.rect_of(block).center())
    await until(lambda: window.panel and "thinking" in live_log(window))

    message = window.panel.reply.message
    type_into(message, "In French, please")
    press(message, Qt.Key.Key_Return)
    await until(lambda: "heard the redirect" in live_log(window))

    click(button(window.panel, "Stop"))
    await until(lambda: buttons(window.panel, "Retry"))
    assert engine.tasks.get(task.id).status == "failed"

    go_on.touch()
    click(button(window.panel, "Retry"))
    await until(lambda: engine.tasks.get(task.id).status == "completed")
    branch = engine.tasks.get(task.id).branch
    unfold_properties(window.panel)
    assert any(branch in text for text in texts(window.panel)) or buttons(window.panel, branch)
    assert git(repo, "show", f"{branch}:greeting.txt") == "bonjour"
    assert not (repo / "greeting.txt").exists()
