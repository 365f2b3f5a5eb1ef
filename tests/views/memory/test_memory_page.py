from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QMenu

from agentcal_desktop.domain.text import Text
from agentcal_desktop.views.language import apply_language
from agentcal_desktop.views.memory.card import EntryCard
from agentcal_desktop.views.memory.form import EntryForm
from agentcal_desktop.views.memory.page import MemoryPage
from agentcal_desktop.views.settings.memory import MemorySettings
from agentcal_desktop.views.skills.install import InstallForm
from agentcal_desktop.views.skills.library import SkillCard
from agentcal_desktop.views.task_form.form import TaskForm
from agentcal_desktop.views.task_panel.panel import TaskPanel
from agentcal_desktop.views.widgets.dialogs import Question
from agentcal_desktop.views.widgets.popover import Popover
from tests.support.agents import add_project, scripted_agent
from tests.support.memory import briefing, ended_run, install, kept, remember, write_skill
from tests.support.pages import showing
from tests.support.panel import held_task
from tests.support.qt import button, choose, click, press, shown, submit, texts, type_into, visible
from tests.support.task_panel import open_tab, unfold_properties
from tests.support.waiting import until


async def test_an_entry_is_added_edited_switched_off_and_deleted(idle_context, idle_engine, repo):
    await add_project(idle_engine, repo, name="shop")
    async with showing(MemoryPage(idle_context)) as page:
        click(button(page, "Remember"))
        form = await shown(page, EntryForm)
        type_into(form.text, "<b>Money</b> is in cents.")
        choose(form.place, "A convention of shop")
        await submit(form)
        card = await shown(page.layers["project"], EntryCard)
        assert card.text.text() == "<b>Money</b> is in cents."
        assert card.origin.text().startswith("shop · Written by you")

        click(card.switch)
        click(card.edit)
        form = await shown(page, EntryForm)
        type_into(form.text, "金额用分。")
        await submit(form)
        await until(lambda: card.text.text() == "金额用分。")
        assert [(entry.text, entry.enabled) for entry in kept(idle_engine)] == [("金额用分。", False)]

        click(card.delete)
        click((await shown(page, Question)).accept_button)
        await until(lambda: not visible(page, EntryCard))
        assert kept(idle_engine) == []


async def test_the_layers_are_searched_and_paged(idle_context, idle_engine):
    scripted_agent(idle_engine)
    task = held_task(idle_engine)
    ended_run(idle_engine, task, result="Wrote the ledger.")
    for number in range(7):
        remember(idle_engine, f"Preference {number}")
    async with showing(MemoryPage(idle_context)) as page:
        await until(lambda: len(visible(page, EntryCard)) == 6)
        click(button(page, "Show more (2)"))
        await until(lambda: len(visible(page, EntryCard)) == 8)
        type_into(page.search, "ledger")
        await until(lambda: len(visible(page, EntryCard)) == 1)
        click(visible(page, EntryCard)[0].task)
        assert idle_context.selected_task_id == task.id


async def test_a_skill_is_read_before_it_is_installed(idle_context, idle_engine, tmp_path):
    async with showing(MemoryPage(idle_context)) as page:
        click(button(page, "Skills"))
        click(button(page, "Install a skill"))
        form = await shown(page, InstallForm)
        type_into(form.source, str(tmp_path))
        click(form.next_button)
        await until(lambda: "no SKILL.md" in form.error.text())
        type_into(form.source, str(write_skill(tmp_path / "tidy")))
        press(form.source, Qt.Key.Key_Return)
        await until(form.files.isVisible)
        press(form.files.names, Qt.Key.Key_Down)
        assert (form.files.content.text(), idle_engine.skills.names()) == ("#!/bin/sh\nsort\n", [])
        click(button(form, "Install"))
        assert "Sorts the zebra imports." in texts(await shown(page, SkillCard))
        click(button(page, "Remove tidy"))
        click((await shown(page, Question)).accept_button)
        await until(lambda: "No skills yet" in texts(page))


async def test_a_task_chooses_its_skills_and_shows_what_it_was_told(idle_context, idle_engine, tmp_path):
    for name in ("one", "two"):
        await install(idle_engine, write_skill(tmp_path / name, name))
    remember(idle_engine, "Answer briefly.")
    async with showing(TaskPanel(idle_context), 520) as panel:
        form = TaskForm(idle_context, panel)
        form.open()
        type_into(form.title, "Work")
        await idle_context.settled()
        click(form.skills)
        popover = await shown(form, Popover)
        click(button(popover, "None"))
        click(button(popover, "Set"))
        await submit(form)
        [task] = idle_engine.tasks.active()
        assert task.skills == []

        panel.show_task(task.id)
        await idle_context.settled()
        unfold_properties(panel)
        click(panel.skills.choice)
        popover = await shown(panel, Popover)
        press(visible(popover, QCheckBox)[1], Qt.Key.Key_Space)
        press(popover, Qt.Key.Key_Return)
        await idle_context.settled()
        assert idle_engine.tasks.get(task.id).skills == ["two"]

        click(button(panel, "More"))
        menu = await shown(panel, QMenu)
        assert [action.text() for action in menu.actions()] == ["History"]
        menu.close()
        await briefing(idle_engine, task)
        await idle_context.settled()
        open_tab(panel, "Memory")
        await until(lambda: "Answer briefly." in texts(panel.memory))


async def test_the_settings(idle_context, idle_engine):
    async with showing(MemorySettings(idle_context)) as section:
        for setting, typed in ((section.budget, "2500"), (section.tidy, "45")):
            type_into(setting.input, typed)
            press(setting.input, Qt.Key.Key_Return)
        await idle_context.settled()
        config = idle_engine.settings.config
        assert (config.memory_budget_chars, config.memory_tidy_after_idle_min) == (2500, 45)


async def test_a_killed_runs_summary_is_in_chinese(idle_context, idle_engine):
    scripted_agent(idle_engine)
    ended_run(
        idle_engine, held_task(idle_engine), outcome="killed", result=None, error=Text("Stopped on request.")
    )
    apply_language("zh_CN")
    async with showing(MemoryPage(idle_context)) as page:
        assert (await shown(page, EntryCard)).text.text().startswith("运行已结束：已停止。已")
