from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from sqlalchemy import delete, update

from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.services.features.rewind.inputs import RewindInput
from agentcal_desktop.store.tables import CheckpointRow, RunRow
from agentcal_desktop.views.task_panel.rewinding import RewindDialog
from agentcal_desktop.views.widgets.labels import Pill
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.pages import Heard
from tests.support.qt import button, buttons, click, press, texts, type_into, visible
from tests.support.repos import git
from tests.support.task_panel import said
from tests.support.waiting import reaches, until

REWIND = "Rewind to here…"


async def test_a_turn_is_rewound_to_and_a_refusal_keeps_the_message(engine, repo, panel):
    scripted_agent(engine)
    await add_project(engine, repo)
    task = add_task(engine, "write('second' if 'More' in later else 'first', later); print('Done.')")
    await reaches(engine, task, "completed")
    engine.tasks.revise(task.id, "More.")
    task = await reaches(engine, task, "completed")
    panel.show_task(task.id)
    await until(lambda: len(buttons(panel, REWIND)) == 2)
    click(buttons(panel, REWIND)[0])
    (dialog,) = visible(panel, RewindDialog)
    assert dialog.target.currentText().startswith("After turn 1")
    assert dialog.target.itemText(2).startswith("After turn 2 · “More.”")
    assert any(text.startswith("Turn 2 · ") for text in texts(panel))
    assert any("cannot take its conversation back" in text for text in texts(dialog))

    type_into(dialog.message, "Another way.")
    git(task.worktree_path, "switch", "-qc", "mine")
    click(button(dialog, "Rewind and send"))
    await until(lambda: any("Check that branch out" in text for text in texts(dialog)))
    git(task.worktree_path, "switch", "-q", task.branch)
    dialog.activateWindow()
    dialog.target.setFocus()
    await until(dialog.target.hasFocus)
    press(dialog.target, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    await until(
        lambda: said(panel) == ["Done.", "Another way.", "Done."] and len(buttons(panel, REWIND)) == 2
    )
    assert "Another way." in Path(task.worktree_path, "first").read_text()
    assert not Path(task.worktree_path, "second").exists() and not visible(panel, RewindDialog)
    click(button(panel, "1 turn left behind by a rewind"))
    await until(lambda: "More." in said(panel) and len(buttons(panel, REWIND)) == 3)

    await engine.changes.merge(task.id)
    await until(lambda: not buttons(panel, REWIND))


async def test_turns_and_checks_from_before_the_upgrade_say_what_they_lack(engine, context, repo, panel):
    scripted_agent(engine)
    await add_project(engine, repo, check_command="true")
    task = await reaches(engine, add_task(engine, "write('first', '')"), "completed")
    assert not engine.review_list.get().results[0].passed_in_worktree
    with engine.store.write() as transaction:
        transaction.session.connection().execute(delete(CheckpointRow))
        transaction.session.connection().execute(update(RunRow).values(predates_upgrade=True))
        transaction.task(task.id).checks_passed = None
    assert engine.review_list.get().results[0].passed_in_worktree
    heard = Heard(context)
    panel.show_task(task.id)
    await until(lambda: buttons(panel, REWIND))
    assert "Passed in its worktree" in [pill.text() for pill in visible(panel, Pill)]
    click(button(panel, REWIND))
    assert "before the upgrade" in str(heard.toasts) and not visible(panel, RewindDialog)
    with pytest.raises(NotFound, match="turns from before the upgrade have no checkpoints"):
        await engine.rewinds.rewind(task.id, RewindInput.parse({"run_number": 1}))
