from PySide6.QtCore import Qt

from agentcal_desktop.views.forms.task_limits import LimitsForm
from tests.support.agents import add_task, scripted_agent
from tests.support.panel import held_task
from tests.support.qt import button, click, pick_from_menu, press, shown, submit, type_into
from tests.support.task_panel import said, unfold_properties
from tests.support.waiting import reaches, until


async def test_a_message_goes_as_chosen_and_a_revision_keeps_the_first_result(
    panel, context, engine, tmp_path
):
    scripted_agent(engine)
    code = f"wait_for('{tmp_path}/go'); print('revised' if 'shorter' in later else 'original')"
    task = add_task(engine, code, project_id=None)
    context.open_task(task.id)
    await context.settled()
    await reaches(engine, task, "running")
    await context.settled()
    click(panel.reply.mode)
    pick_from_menu(panel, "After the current turn")
    type_into(panel.reply.message, "one more thing")
    press(panel.reply.message, Qt.Key.Key_Return)
    await context.settled()
    assert [message.mode for message in engine.tasks.messages(task.id)] == ["after_turn"]
    (tmp_path / "go").touch()
    await reaches(engine, task, "completed")
    await context.settled()

    type_into(panel.reply.message, "shorter")
    click(button(panel, "Revise"))
    await context.settled()
    assert (await reaches(engine, task, "completed")).result == "revised"
    await until(lambda: said(panel) == ["original", "one more thing", "original", "shorter", "revised"])


async def test_limits_stay_out_of_the_way_until_they_are_set(panel, context, engine):
    agent, task = scripted_agent(engine), held_task(engine)
    context.open_task(task.id)
    await context.settled()
    unfold_properties(panel)
    assert not panel.properties.limits.isVisible()
    click(button(panel, "More actions"))
    pick_from_menu(panel, "Limits and fallback…")
    form = await shown(panel, LimitsForm)
    press(form.limits.fallback, Qt.Key.Key_Down)
    type_into(form.limits.cost, "2.5")
    type_into(form.limits.tokens, "3000000000")
    press(form.limits.pinned, Qt.Key.Key_Space)
    await submit(form)
    task = engine.tasks.get(task.id)
    assert (task.fallback_agent_id, task.max_cost_usd, task.max_tokens) == (agent.id, 2.5, 3_000_000_000)
    assert task.pinned
    assert panel.properties.limits.isVisible()
    assert panel.properties.limits.words.startswith("$2.50")
