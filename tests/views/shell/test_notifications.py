"""Against a private session bus, with a stand-in for the desktop's notification server."""

import asyncio
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

if sys.platform != "linux" or not shutil.which("dbus-daemon"):
    pytest.skip("needs dbus-daemon", allow_module_level=True)

from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_return, new_signal
from jeepney.io.asyncio import open_dbus_connection

from agentcal_desktop.domain.landing import Landing
from agentcal_desktop.services.inbox.service import open_item
from agentcal_desktop.services.support.inputs import ConfigInput
from agentcal_desktop.store.tables import InboxRow
from tests.support.agents import add_task, scripted_agent
from tests.support.inbox import ended_task
from tests.support.panel import ask_approval
from tests.support.waiting import reaches, until

NAME = "org.freedesktop.Notifications"
DAEMON = shutil.which("dbus-daemon")
CONFIG = """<busconfig><listen>unix:dir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class Desktop:
    def __init__(self, connection):
        self.connection, self.shown = connection, []

    async def serve(self):
        while True:
            call = await self.connection.receive()
            if call.header.message_type is not MessageType.method_call:
                continue
            if call.header.fields[HeaderFields.member] == "Notify":
                assert call.header.fields[HeaderFields.signature] == "susssasa{sv}i"
                self.shown.append(call.body[3:5])
                await self.connection.send(new_method_return(call, "u", (len(self.shown),)))
            else:
                await self.connection.send(new_method_return(call, "as", (["actions", "body-markup"],)))

    async def click(self, number):
        emitter = DBusAddress("/org/freedesktop/Notifications", interface=NAME)
        await self.connection.send(new_signal(emitter, "ActionInvoked", "us", (number, "default")))


@pytest.fixture
def bus(tmp_path, monkeypatch):
    (tmp_path / "bus.conf").write_text(CONFIG)
    command = [DAEMON, f"--config-file={tmp_path / 'bus.conf'}", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        yield daemon
        daemon.terminate()


@pytest.fixture
async def desktop(bus):
    async with await open_dbus_connection() as connection:
        await connection.send(message_bus.RequestName(NAME))
        while (await connection.receive()).header.message_type is not MessageType.method_return:
            pass
        desktop = Desktop(connection)
        serving = asyncio.create_task(desktop.serve())
        yield desktop
        serving.cancel()
        with suppress(asyncio.CancelledError, EOFError):
            await serving


async def test_each_notification_is_escaped_and_opens_its_own_task(desktop, window, engine):
    engine.settings.update(ConfigInput.parse({"keep_awake": False}))  # wakepy leaves a bus socket open
    scripted_agent(engine)
    done = add_task(engine, title="<img src=x> R&D", project_id=None)
    await until(lambda: desktop.shown)
    assert desktop.shown == [("Task completed", "&lt;img src=x&gt; R&amp;D")]
    await reaches(engine, add_task(engine, "sys.exit(3)", title="Broken", project_id=None), "failed")
    await window.context.settled()
    assert desktop.shown[1][0] == "Task failed"
    window.hide()
    await desktop.click(1)
    await until(window.isVisible)
    assert window.context.selected_task_id == done.id


async def test_a_notification_says_what_became_of_the_work(desktop, idle_window, idle_engine):
    for landing in (Landing.READY, Landing.CHECKING, Landing.CONFLICT, Landing.NO_CHANGES, Landing.MERGED):
        ended_task(idle_engine, "Work", landing=landing)
        await idle_window.context.settled()
    headings = ["Ready to merge", "Ready for review", "Conflict", "No changes", "Merged"]
    assert desktop.shown == [(heading, "Work") for heading in headings]


async def test_a_request_is_announced_and_many_at_once_are_summed_up(desktop, idle_window, idle_engine):
    ask_approval(idle_engine, add_task(idle_engine, title="订单"), "Run it?")
    await until(lambda: "Needs you: 1" in idle_window.tray.toolTip())
    await idle_window.context.settled()
    with idle_engine.store.write() as transaction:
        for _ in range(5):
            open_item(transaction, InboxRow(kind="notice", text="Tidy up?", options=["approve"]))
    await idle_window.context.settled()
    assert desktop.shown[0] == ("Needs you", "订单\nRun it?")
    assert [heading for heading, _ in desktop.shown[1:]] == ["News of 5 tasks"]


async def test_nothing_is_said_of_a_kill_or_once_turned_off(desktop, idle_window, idle_engine):
    await idle_engine.tasks.kill(add_task(idle_engine).id)
    idle_window.notifier.toggle()
    ask_approval(idle_engine, add_task(idle_engine), "Run it?")
    await idle_window.context.settled()
    assert not desktop.shown


async def test_a_bus_that_goes_away_harms_nothing(bus, idle_window, idle_engine):
    errors = []
    idle_window.context.error_raised.connect(errors.append)
    ask_approval(idle_engine, add_task(idle_engine), "Run it?")  # nobody serves notifications
    await idle_window.context.settled()
    bus.terminate()
    bus.wait()
    for _ in range(2):
        ask_approval(idle_engine, add_task(idle_engine), "Run it?")
        await idle_window.context.settled()
    assert not errors
