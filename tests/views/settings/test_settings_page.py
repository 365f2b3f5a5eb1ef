import socket

import pytest
from PySide6.QtCore import Qt

from agentcal_desktop.services.api.server import ApiServer
from agentcal_desktop.services.support.inputs import ConfigInput
from agentcal_desktop.views.language import apply_language
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.settings.api import LocalApi
from agentcal_desktop.views.settings.page import SettingsPage
from agentcal_desktop.views.settings.rows import ConfigRow
from agentcal_desktop.views.widgets.dialogs import Question
from agentcal_desktop.views.widgets.inputs import Combo
from tests.support.agents import add_project
from tests.support.qt import button, buttons, choose, click, press, shown, submit, texts, type_into, visible
from tests.support.repos import make_repo
from tests.support.waiting import until


@pytest.fixture
def engine(idle_engine):
    return idle_engine


@pytest.fixture
def page(context, qtbot):
    page = SettingsPage(context)
    qtbot.addWidget(page)
    page.resize(780, 640)
    page.show()
    return page


def row_for(page, field):
    return next(row for row in visible(page, ConfigRow) if row.field == field)


async def test_a_number_applies_when_entered_and_not_while_typed(page, context, engine):
    for section, field, typed, stored in (
        ("limits", "max_concurrent_agents", "12", 12),
        ("limits", "min_free_memory_mb", "0", 0),
        ("limits", "agent_memory_mb", "2048", 2048),
        ("limits", "timeout_seconds", "90", 5400),
        ("limits", "stall_seconds", "20", 1200),
        ("limits", "retry_backoff_seconds", "30", 30),
        ("api", "port", "4100", 4100),
    ):
        click(page.entries[section])
        before, number = engine.settings.config, row_for(page, field).input
        type_into(number, typed)
        assert engine.settings.config == before
        press(number, Qt.Key.Key_Return)
        await context.settled()
        assert getattr(engine.settings.config, field) == stored


async def test_rows_follow_changes_from_elsewhere_and_do_not_round_them(page, context, engine):
    engine.settings.update(ConfigInput.parse({"paused": True, "timeout_seconds": 100}))
    number, switch = row_for(page, "timeout_seconds").input, row_for(page, "paused").switch
    assert (number.value(), switch.isChecked()) == (2, True)
    press(number, Qt.Key.Key_Return)
    await context.settled()
    assert engine.settings.config.timeout_seconds == 100
    click(switch)
    await context.settled()
    assert not engine.settings.config.paused


async def test_a_number_that_is_stepped_and_stepped_back_ends_as_it_began(page, context, engine):
    before, number = (
        engine.settings.config.max_concurrent_agents,
        row_for(page, "max_concurrent_agents").input,
    )
    press(number, Qt.Key.Key_Up)
    press(number, Qt.Key.Key_Down)
    await context.settled()
    assert (number.value(), engine.settings.config.max_concurrent_agents) == (before, before)


async def test_theme_and_language(page, context):
    click(page.entries["appearance"])
    click(button(page, "Dark"))
    assert context.theme.dark
    context.set_theme("light")
    assert button(page, "Light").isChecked()
    try:
        choose(visible(page, Combo)[0], "English")
        assert context.language == "en"
    finally:
        apply_language("system")
    assert SettingsPage(context).findChildren(Combo)  # built anew in the other language, it keeps its place


async def test_projects_are_added_edited_made_default_and_removed(page, context, engine, repo, tmp_path):
    await add_project(engine, make_repo(tmp_path / "other"))
    click(page.entries["projects"])
    click(button(page, "Add a project"))
    form = await shown(page, ProjectForm)
    type_into(form.path, str(repo))
    await submit(form)
    click((await until(lambda: buttons(page, "Make default")))[0])
    await until(lambda: [project.is_default for project in engine.projects.all()] == [False, True])

    click((await until(lambda: buttons(page, "Edit repo")))[0])
    form = await shown(page, ProjectForm)
    type_into(form.name, "shop")
    await submit(form)
    click((await until(lambda: buttons(page, "Remove shop")))[0])
    click(button(await shown(page, Question), "Remove"))
    await context.settled()
    assert [project.name for project in engine.projects.all()] == ["other"]
    assert "shop" not in texts(page)


async def test_the_api_section_shows_the_real_address_when_the_port_is_taken(
    page, context, engine, monkeypatch
):
    problems, server = [], ApiServer(engine)
    monkeypatch.setattr(engine.background, "problems", problems.append)
    click(page.entries["api"])
    section = await shown(page, LocalApi)
    await until(lambda: section.address.text() == "Not listening yet")
    engine.settings.update(ConfigInput.parse({"port": 0}))
    await server.start(0)
    try:
        await until(lambda: section.address.text() == server.url)
        assert section.mismatch.isHidden()
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            engine.settings.update(ConfigInput.parse({"port": port}))
            await until(lambda: f"not on port {port}" in section.mismatch.text())
        assert f"Port {port} is saved" in problems[0] and server.url in problems[0]
        earlier = server.url
        engine.settings.update(ConfigInput.parse({"port": 0}))
        await until(lambda: section.address.text() == server.url != earlier and section.mismatch.isHidden())
        await until(lambda: server.url in engine.home.api_file.read_text())
    finally:
        await server.stop()
