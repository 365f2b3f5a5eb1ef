"""Uses an installed `agentcal` as a new user would, in a throw-away home. Run it with the checkout's Python."""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import psutil

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.home import Home
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.host import adopt_orphans
from agentcal_desktop.services.instance.client import Client
from agentcal_desktop.views.shell.pages import PAGE_BY_NAME

PATIENCE_SECONDS = 180


def until(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class Installed:
    def __init__(self, program: Path, user: Path, pictures: Path) -> None:
        self.program, self.user, self.pictures = program, user, pictures
        self.home = Home(user / "agentcal").demo
        self.call = Client(self.home).call
        (user / "bin").mkdir()
        (user / "bin/git").symlink_to(str(shutil.which("git")))
        self.environment = {
            "HOME": str(user),
            "XDG_RUNTIME_DIR": str(user),
            "PATH": f"{user / 'bin'}{os.pathsep}{os.defpath}",
            "LANG": "C.UTF-8",
            "LD_LIBRARY_PATH": str(user / "own-libraries"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "AGENTCAL_NO_DISCOVERY": "1",
            "QT_QPA_PLATFORM": "offscreen",
        }

    def start(self, *arguments: object, **streams: Any) -> subprocess.Popen[str]:
        argv = [str(part) for part in (self.program, "--home", self.home.root, *arguments)]
        return subprocess.Popen(argv, cwd=self.user, env=self.environment, text=True, **streams)

    def run(self, *arguments: object) -> str:
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        printed, complaints = process.communicate(timeout=PATIENCE_SECONDS)
        assert process.returncode == 0, (arguments, printed, complaints)
        # Qt only complains of an icon or a style sheet that it cannot find.
        assert not re.search("Traceback|Cannot open|Could not", complaints), complaints
        return printed.strip()

    def open(self, *arguments: str) -> None:
        """Starts the window, or `serve`, and waits until it answers."""
        self._engine = engine = self.start(*arguments, "--port", "0")
        until(lambda: engine.poll() is not None or self.home.api_file.exists())
        assert engine.poll() is None, "it exited"

    def close(self) -> None:
        self._engine.terminate()
        assert self._engine.wait(PATIENCE_SECONDS) == 0

    def picture(self, page: str, language: str = "en") -> None:
        self.home.window_settings.write_text(f"[General]\nlanguage={language}\n")
        path = self.pictures / f"{page}-{language}.png"
        self.run("screenshot", path, "--page", page)
        assert path.stat().st_size > 20_000, "the picture is blank"

    def tools(self, *argv: object) -> set[str]:
        """What an MCP server offers."""
        hello = {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "", "version": ""},
        }
        requests = (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(list(map(str, argv)), env=self.environment, text=True, **pipes) as server:
            for request in requests:
                print(json.dumps({"jsonrpc": "2.0"} | request), file=server.stdin, flush=True)
                if "id" in request:
                    reply = json.loads(server.stdout.readline())
        return {tool["name"] for tool in reply["result"]["tools"]}


def the_demo_completes_a_task(app: Installed) -> None:
    app.call("PUT", "/system/config", {"max_concurrent_agents": 8})
    app.run("wait", task := app.run("add", "Try the package 天气", "--agent", "Demo writer"))
    done = app.call("GET", f"/tasks/{task}")
    assert done["status"] == "completed" and done["checks_passed"], done
    assert "天气" in next(Path(done["worktree_path"], "changes").iterdir()).read_text("utf-8")


def the_demo_serves_its_report(app: Installed) -> None:
    task = app.call("GET", "/review")["results"][0]["task"]
    app.call("POST", preview := f"/tasks/{task['id']}/preview")
    address = until(lambda: app.call("GET", preview)["address"])
    with build_opener(ProxyHandler({})).open(address) as page:
        assert b"Feels like" in page.read()
    app.call("DELETE", preview)


def templates_are_included(app: Installed) -> None:
    for route, folder in (("/pipeline-templates", "pipelines"), ("/roles", "roles")):
        assert len(app.call("GET", route)) == len(list((RESOURCES / folder).glob("*.toml"))) > 0


def the_window_is_drawn(app: Installed) -> None:
    app.picture("week", "zh_CN")


def every_page_is_drawn(app: Installed) -> None:
    for page in PAGE_BY_NAME:
        app.picture(page)


def every_resource_is_included(app: Installed) -> None:
    included = next(app.program.parent.parent.rglob("agentcal_desktop/resources"))
    for path in RESOURCES.rglob("*.*"):
        assert (included / path.relative_to(RESOURCES)).read_bytes() == path.read_bytes(), path


def mcp_is_served(app: Installed) -> None:
    assert "create_task" in app.tools(app.program, "mcp", "--home", app.home.root)


def a_notification_is_sent(app: Installed) -> None:
    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        given = {"url": f"ntfy://127.0.0.1:{server.server_port}/topic?mode=private", "events": []}
        channel = app.call("POST", "/notifications/channels", given)
        assert app.call("POST", f"/notifications/channels/{channel['id']}/test")["ok"]


def a_run_is_on_its_own(app: Installed) -> None:
    """It has the user's environment and its MCP server, and outlives the engine. The window picks it up."""
    seen, go = app.user / "seen", app.user / "go"
    script = 'env >"$1.part"; mv "$1.part" "$1"; until [ -e "$2" ]; do sleep 0.1; done'
    command = ["/bin/sh", "-c", script, "sh", str(seen), str(go)]
    app.call("POST", "/agents", {"name": "Waiter", "type": "command", "command": command})
    task = app.run("add", "Wait", "--agent", "Waiter", "--scratch")
    until(seen.exists)
    variables = dict(line.split("=", 1) for line in seen.read_text().splitlines())
    assert variables["LD_LIBRARY_PATH"] == app.environment["LD_LIBRARY_PATH"]
    added = set(variables) - set(app.environment) - {"PWD", "SHLVL", "_"}
    assert all(name.startswith(("AGENTCAL_", "GIT_")) for name in added), added

    folder = RunFolder(next(app.home.task_folder(task).glob("*/spec.json")).parent)
    assert "report_progress" in app.tools(*folder.read_spec().tools_argv)
    runner = psutil.Process(until(folder.read_state).pid)
    print(f"  the runner takes {runner.memory_info().rss / 1e6:.0f} MB")
    app.close()
    app.open()
    assert runner.status() != psutil.STATUS_ZOMBIE
    go.touch()
    app.run("wait", task)
    assert len(list(app.home.task_folder(task).glob("*/spec.json"))) == 1


QUICK = (every_resource_is_included, templates_are_included, the_demo_completes_a_task, the_window_is_drawn)
THOROUGH = (
    *QUICK,
    the_demo_serves_its_report,
    every_page_is_drawn,
    mcp_is_served,
    a_notification_is_sent,
    a_run_is_on_its_own,
)


def end_descendants() -> None:
    while children := psutil.Process().children(recursive=True):
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        psutil.wait_procs(children)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--thorough", action="store_true", help="also all that a bundle could lack")
    parser.add_argument("--pictures", type=Path, help="a folder to keep the screenshots in")
    options = parser.parse_args()
    adopt_orphans()
    with tempfile.TemporaryDirectory() as user:
        app = Installed(options.program.resolve(), Path(user), (options.pictures or Path(user)).resolve())
        try:
            app.open("serve")
            for check in THOROUGH if options.thorough else QUICK:
                print(check.__name__.replace("_", " "), flush=True)
                check(app)
            app.close()
        finally:
            end_descendants()
    print("All of it works.")


if __name__ == "__main__":
    main()
