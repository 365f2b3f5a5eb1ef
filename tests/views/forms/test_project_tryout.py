import asyncio
import shlex
import socket
import sys

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from agentcal_desktop.domain.sandbox import Blocked, Need, NeedKind, Sandbox
from agentcal_desktop.models import jobs
from agentcal_desktop.services.sandbox.asking import ask
from agentcal_desktop.services.support.inputs import ProjectInput
from agentcal_desktop.store.tables import ProjectRow
from agentcal_desktop.views.inbox.page import InboxPage
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.settings.projects import Projects
from agentcal_desktop.views.widgets.labels import Pill
from tests.support.pages import showing
from tests.support.qt import button, buttons, choose, click, press, shown, submit, texts, type_into, visible
from tests.support.repos import commit_files, make_repo
from tests.support.waiting import until
from tests.views.conftest import window_on

NO_SANDBOX = "No sandbox works here. Install one."


async def add(engine, repo, **fields):
    return await engine.projects.create(ProjectInput.parse({"path": str(repo)} | fields))


def opened(window, project=None):
    (form := ProjectForm(window.context, window, project)).open()
    return form


def states(form):
    return [line.state.text().partition(" ·")[0] for line in form.commands.rows.values()]


async def pressed(form, name):
    click(button(form, name))
    await form.context.settled()


async def allow(form, kind, text):
    choose(form.sandbox.kind, kind)
    type_into(form.sandbox.entry, text)
    press(form.sandbox.entry, Qt.Key.Key_Return)
    await form.context.settled()


@pytest.fixture
def confining(idle_engine):
    if problem := idle_engine.sandboxes.problem():
        pytest.skip(problem)


async def test_suggestions_follow_the_repository_and_spare_what_was_typed(idle_window, idle_engine, repo):
    commit_files(repo, {"Cargo.toml": "", "src/main.rs": '"PORT"'})
    commit_files(other := make_repo(repo.with_name("other")), {"go.mod": ""})
    form = opened(idle_window)
    type_into(form.path, str(repo))
    await submit(form)  # sooner than detection, so it only shows what was found
    assert not idle_engine.projects.all() and "Found on main: cargo" in texts(form)
    assert form.height() <= 600
    type_into(form.commands.rows["check"].input, "make mine")
    type_into(form.path, str(other))
    await form.context.settled()
    await submit(form)
    [project] = idle_engine.projects.all()
    commands = (project.setup_command, project.check_command, project.run_command)
    assert commands == ("go mod download", "make mine", None)
    assert not idle_engine.projects.awaiting_tryout()


async def test_a_saved_project_gets_suggestions_only_when_asked(idle_window, idle_engine, repo):
    commit_files(repo, {"Cargo.toml": ""})
    form = opened(idle_window, await add(idle_engine, repo, check_command=["my", "check"]))
    await form.context.settled()
    assert not form.changes()
    await pressed(form, "Detect")
    await submit(form)
    [project] = idle_engine.projects.all()
    assert (project.setup_command, project.check_command) == ("cargo fetch", ["my", "check"])


async def test_what_was_blocked_is_allowed_with_one_click(window, engine, repo, confining):
    with socket.create_server(("127.0.0.1", 0)) as database:
        port = database.getsockname()[1]
        code = f"echo > /dev/tcp/127.0.0.1/{port} && echo connected || ! echo cannot connect to port {port}"
        form = opened(window)
        type_into(form.path, str(repo))
        await form.context.settled()
        type_into(form.commands.rows["setup"].input, "echo ready")
        type_into(form.commands.rows["check"].input, shlex.join(["bash", "-c", code]))
        await pressed(form, "Test the commands")
        assert states(form) == ["Passed", "Failed", ""]
        assert buttons(form, f"Reach the service on port {port} of this computer")
        await pressed(form, "Allow and try again")
    assert states(form) == ["Passed", "Passed", ""] and "It works in the sandbox." in texts(form)
    assert "connected" in form.tryout.output.text()
    click(button(form, "Set-up"))
    assert "ready" in form.tryout.output.text()
    assert not engine.projects.all()
    await submit(form)
    assert engine.projects.all()[0].sandbox.ports == [port]


@pytest.mark.parametrize("way_out", ["Stop", "Cancel"])
async def test_a_try_ends_when_it_is_stopped_or_the_form_closes(window, engine, repo, way_out):
    argv = [sys.executable, "-c", "import signal; signal.pause()", str(repo)]

    def is_running():
        return any(one.info["cmdline"] == argv for one in psutil.process_iter(["cmdline"]))

    form = opened(window, await add(engine, repo, setup_command=argv, runs_without_sandbox=True))
    click(button(form, "Test the commands"))
    await until(lambda: is_running() and states(form)[0] == "Running")
    await pressed(form, way_out)
    await until(lambda: not is_running())
    if way_out == "Stop":
        await until(lambda: "Stopped." in texts(form) and buttons(form, "Test the commands"))
        assert states(form) == ["", "", ""]
        form.reject()


async def test_after_a_failed_set_up_the_rest_is_not_tried(window, engine, repo):
    given = {"setup_command": "echo oops; exit 3", "check_command": "true", "sandbox": {"enabled": False}}
    form = opened(window, await add(engine, repo, **given))
    await pressed(form, "Test the commands")
    assert states(form) == ["Failed", "Not tried", ""] and "oops" in form.tryout.output.text()
    form.reject()


async def test_without_a_sandbox_the_form_asks_before_running(window, engine, repo, monkeypatch):
    monkeypatch.setattr(engine.sandboxes, "problem", lambda: NO_SANDBOX)
    form = opened(window, await add(engine, repo, check_command="true"))
    await pressed(form, "Test the commands")
    assert NO_SANDBOX in texts(form) and states(form) == ["", "", ""]
    await pressed(form, "Run without a sandbox")
    assert "It works, unconfined." in texts(form)
    await submit(form)
    async with showing(Projects(window.context)) as page:
        await window.context.settled()
        assert "Unconfined" in [pill.text() for pill in visible(page, Pill)]


async def test_the_sandbox_tab_keeps_what_the_engine_added_meanwhile(idle_window, idle_engine, repo):
    project = await add(idle_engine, repo, sandbox={"hosts": ["old.test", "kept.test"]})
    form = opened(idle_window, project)
    form.tabs.setCurrentIndex(1)
    idle_engine.projects.allow_hosts(project.id, ["meanwhile.test"])
    await until(lambda: buttons(form, "Remove old.test"))
    click(button(form, "Remove old.test"))
    await allow(form, "Local port", "70000")
    assert "not a port" in form.sandbox.refusal.text() and form.sandbox.entry.text() == "70000"
    for kind, text in [
        ("Local port", "5432"),
        ("Host", "https://New.test/a"),
        ("Folder", "/a"),
        ("Folder", "/b"),
    ]:
        await allow(form, kind, text)
    await until(lambda: len(buttons(form, "Read only")) == 2)
    press(button(form, "Read only"), Qt.Key.Key_Space)
    choose(form.sandbox.kind, "Variable")
    type_into(form.sandbox.entry, "TYPED_ONLY")
    await submit(form)
    assert idle_engine.projects.get(project.id).sandbox == Sandbox(
        hosts=["kept.test", "meanwhile.test", "new.test"],
        ports=[5432],
        folders=["/a:ro", "/b"],
        variables=["TYPED_ONLY"],
    )


async def test_older_projects_are_offered_a_try_once(idle_context, idle_engine, repo):
    commit_files(repo, {"Cargo.toml": ""})
    for folder in (repo, make_repo(repo.with_name("second")), make_repo(repo.with_name("third"))):
        project = await add(idle_engine, folder)
        with idle_engine.store.write() as transaction:
            transaction.session.get_one(ProjectRow, project.id).tryout_offered = False
    async with window_on(idle_context) as window:
        offer = window.sidebar.offer
        await idle_context.settled()
        assert "whether repo works" in offer.text.text() and not idle_engine.inbox.open_items()
        assert offer.take.width() >= offer.take.sizeHint().width()
        click(button(offer, "Test the commands…"))
        form = await shown(window, ProjectForm)
        await until(lambda: form.commands.rows["check"].command == "cargo test")
        await submit(form)
        await until(lambda: "whether second works" in offer.text.text())
        click(button(offer, "Dismiss all"))
        await until(offer.isHidden)
    assert not idle_engine.projects.awaiting_tryout()


async def test_an_approval_can_be_given_for_the_project(idle_context, idle_engine, repo):
    project = await add(idle_engine, repo)
    with idle_engine.store.write() as transaction:
        ask(transaction, project.id, Blocked.of("The project's check", [Need(NeedKind.PORT, "5432")]))
    async with showing(InboxPage(idle_context)) as page:
        await until(lambda: buttons(page, "Always for this project"))
        [entry] = page.list.entries
        assert entry.title == "repo" and "Reach the service on port 5432" in entry.detail
        assert any("holds for all tasks of repo" in text for text in texts(page))
        click(button(page, "Always for this project"))
        await idle_context.settled()
    assert idle_engine.projects.get(project.id).sandbox.ports == [5432]


async def test_all_that_one_click_allows_is_in_sight_and_goes_with_the_repository(
    idle_window, repo, confining
):
    form = opened(idle_window)
    type_into(form.path, str(repo))
    await form.context.settled()
    hosts = " ".join(f"http://host-{number}.invalid" for number in range(8))
    type_into(form.commands.rows["check"].input, f"curl -fs {hosts}")
    await pressed(form, "Test the commands")
    choices = form.tryout.blocked.findChildren(QCheckBox)
    ticked = [choice for choice in choices if choice.isChecked()]
    await until(lambda: all(one.visibleRegion().boundingRect().height() == one.height() for one in ticked))
    assert (len(choices), len(ticked)) == (8, 6)

    form.sandbox.allow_found([Need(NeedKind.HOST, "found.invalid")])
    await allow(form, "Host", "typed.invalid")
    type_into(form.path, str(make_repo(repo.with_name("other"))))
    assert form.sandbox.values()["sandbox"].hosts == ["typed.invalid"]


async def test_a_folder_of_credentials_is_warned_of_and_agentcals_own_is_refused(
    idle_window, idle_engine, repo
):
    form = opened(idle_window, await add(idle_engine, repo))
    await allow(form, "Folder", str(idle_engine.home.root / "runs"))
    assert "stays closed" in form.sandbox.refusal.text()
    await allow(form, "Folder", "~/.ssh")
    assert "credentials" in form.sandbox.caution.text() and len(form.sandbox.values()["sandbox"].folders) == 1


async def test_quitting_does_not_wait_for_a_try(window, engine, repo, monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_TO_FINISH", 3600)
    argv = [sys.executable, "-c", "import signal; signal.pause()"]
    form = opened(window, await add(engine, repo, setup_command=argv, runs_without_sandbox=True))
    click(button(form, "Test the commands"))
    await until(lambda: states(form)[0] == "Running")
    await asyncio.wait_for(window.shut_down(), 30)


async def test_a_form_that_is_saving_at_quitting_is_saved(window, engine, repo):
    project = await add(engine, repo)
    form = opened(window, project)
    type_into(form.name, "Renamed")
    click(form.save_button)
    await window.shut_down()
    assert engine.projects.get(project.id).name == "Renamed"
