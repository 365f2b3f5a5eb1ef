import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from agentcal_desktop.views.sources.form import SourceForm
from agentcal_desktop.views.sources.hours_form import HoursForm
from agentcal_desktop.views.sources.notes_form import NotesForm
from agentcal_desktop.views.sources.page import SourcesPage
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import add_project
from tests.support.pages import Heard, showing
from tests.support.qt import button, buttons, click, press, shown, submit, texts, type_into, visible
from tests.support.repos import git
from tests.support.sentry import TOKEN, sentry_server
from tests.support.sources import proposals, tasks_of
from tests.support.waiting import until


@pytest.fixture
async def page(context, repo):
    await add_project(context.engine, repo)
    async with showing(SourcesPage(context), 780, 640) as page:
        await context.settled()
        yield page


async def test_a_source_is_added_mended_scanned_and_deleted(page, context):
    engine, heard = context.engine, Heard(context)
    assert "No sources yet" in texts(page)
    async with sentry_server() as sentry:
        sentry.add(1)
        click(button(page, "Add source"))
        form = await shown(page, SourceForm)
        click(button(form, "Sentry errors"))
        await submit(form)
        assert "organization" in form.error.text()
        for line, text in (
            (form.organization, "acme"),
            (form.sentry_project, "shop"),
            (form.url, sentry.url),
        ):
            type_into(line, text)
        type_into(form.token, "wrong")
        await submit(form)
        await until(lambda: any("does not accept the token" in text for text in texts(page)))

        click(button(page, "Edit"))
        form = await shown(page, SourceForm)
        assert not form.token.text()
        type_into(form.token, TOKEN)
        await submit(form)
        await until(lambda: any("1 new" in text for text in texts(page)))
        click(button(page, "Scan now"))
        await context.settled()
    assert heard.toasts[-1][0] == "Nothing new" and list(proposals(engine)) == ["Fix Error 1"]

    click(button(page, "Enabled"))
    await context.settled()
    assert not engine.sources.all()[0].enabled
    click(button(page, "Delete"))
    click((await shown(page, Question)).accept_button)
    await until(lambda: "No sources yet" in texts(page))


async def test_the_projects_own_repository_is_suggested(page, context, repo):
    git(repo, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    click(button(page, "Add source"))
    form = await shown(page, SourceForm)
    await context.settled()
    assert form.repository.text() == "acme/shop"
    click(form.cancel_button)
    assert not visible(page, Question)


async def test_agent_hours_are_set_and_removed(page, context):
    click(button(page, "Set agent hours"))
    form = await shown(page, HoursForm)
    press(form.opens, Qt.Key.Key_Up)
    await submit(form)
    assert context.engine.projects.all()[0].agent_hours == "23:00-07:00"
    await until(lambda: buttons(page, "Agent hours: 23:00 – 07:00"))
    click(button(page, "Agent hours: 23:00 – 07:00"))
    form = await shown(page, HoursForm)
    press(form.wanted, Qt.Key.Key_Space)
    await submit(form)
    assert context.engine.projects.all()[0].agent_hours is None


async def test_notes_are_pasted(page, context):
    click(button(page, "Paste notes"))
    form = await shown(page, NotesForm)
    await submit(form)
    assert form.error.text() == "The notes are empty."
    type_into(form.text, "修复登录")
    await submit(form)
    assert "修复登录" in tasks_of(context.engine, "notes")["Split notes into tasks"].description


async def test_dropped_files_open_in_turn_and_run_only_on_a_yes(window, repo, tmp_path):
    context, heard = window.context, Heard(window.context)
    await add_project(context.engine, repo)
    paths = [tmp_path / name for name in ("photo.png", "monday.md", "tuesday.txt")]
    for path in paths:
        path.write_bytes(f"Fix {path.stem}\r\nsoon".encode("utf-8-sig"))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPointF(60, 400), actions, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
        )
        QApplication.sendEvent(window.windowHandle(), event)
        assert event.isAccepted() and event.dropAction() == Qt.DropAction.CopyAction

    form = await shown(window, NotesForm)
    assert heard.errors[0].startswith("photo.png") and form.text.text() == "Fix monday\nsoon"
    await submit(form)
    form = await shown(window, NotesForm)
    assert form.name.text() == "tuesday.txt"
    click(form.cancel_button)
    assert list(tasks_of(context.engine, "notes")) == ["Split notes into tasks: monday.md"]
