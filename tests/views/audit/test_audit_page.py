import json
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit

from agentcal_desktop.domain.audit import Action, AuditQuery
from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.text import Text
from agentcal_desktop.services.support.inputs import TaskInput
from agentcal_desktop.views.audit import page as audit_page
from agentcal_desktop.views.audit.export import write_lines
from agentcal_desktop.views.audit.model import DETAIL, AuditModel, field_names
from agentcal_desktop.views.audit.page import AuditPage
from agentcal_desktop.views.language import apply_language
from tests.support.messages import in_chinese
from tests.support.pages import Heard, showing
from tests.support.panel import held_task
from tests.support.qt import button, choose, click, press, shown, type_into
from tests.support.waiting import until


async def test_it_reads_on_searches_opens_and_exports(idle_context, idle_engine, tmp_path, monkeypatch):
    monkeypatch.setattr(audit_page, "AT_A_TIME", 25)
    tasks = [held_task(idle_engine, f"Task {number}") for number in range(30)]
    heard = Heard(idle_context)
    async with showing(AuditPage(idle_context), 780, 640) as page:
        await until(lambda: page.model.rowCount() == 25 and page.table.verticalScrollBar().maximum())
        press(page.table, Qt.Key.Key_Down)
        press(page.table, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
        await until(lambda: page.header.summary.text() == "30 in all")

        type_into(page.search, "task 17")
        await until(lambda: page.model.rowCount() == 1)
        click(page.table.viewport(), page.table.visualRect(page.model.index(0, 1)).center())
        assert page.detail.heading.text().endswith("You · Created · Task 17")
        click(button(page, "Open task"))
        await idle_context.settled()
        assert idle_context.selected_task_id == tasks[17].id

        click(button(page, "Export…"))
        name = (await shown(page, QFileDialog)).findChild(QLineEdit, "fileNameEdit")
        name.setText(str(tmp_path / "audit.jsonl"))
        press(name, Qt.Key.Key_Return)
        await until(lambda: heard.toasts)
        assert json.loads((tmp_path / "audit.jsonl").read_text())["task_title"] == "Task 17"

        choose(page.action, "Merged")
        await until(page.empty.isVisible)


async def test_an_export_counts_its_lines_and_refuses_a_missing_folder(idle_context, idle_engine, tmp_path):
    for title in ("One", "Two"):
        held_task(idle_engine, title)
    export, path = idle_context.backend.audit.export, tmp_path / "all.jsonl"
    assert await write_lines(export(AuditQuery()), path) == len(path.read_text().splitlines()) == 2
    with pytest.raises(Conflict):
        await write_lines(export(AuditQuery()), tmp_path / "nowhere" / "all.jsonl")


async def test_an_engine_message_is_translated_whatever_the_action(idle_context, idle_engine):
    held_task(idle_engine)
    (created,) = idle_engine.audit.search(AuditQuery(action=Action.CREATED)).entries
    asked = replace(created, action=Action.ASKED, detail=Text("The task is running already."))
    apply_language("zh_CN")
    model = AuditModel(idle_context.theme, idle_context)
    assert model.words(asked, DETAIL) == in_chinese(asked.detail) != asked.detail


async def test_an_edit_names_its_fields_in_words(idle_context, idle_engine, qapp):
    assert TaskInput.model_fields.keys() <= field_names().keys()
    idle_engine.tasks.update(held_task(idle_engine).id, TaskInput.parse({"title": "New", "priority": "high"}))
    (edit,) = idle_engine.audit.search(AuditQuery(action=Action.EDITED)).entries
    apply_language("zh_CN")
    assert AuditModel(idle_context.theme, qapp).words(edit, DETAIL) == "标题、优先级"
