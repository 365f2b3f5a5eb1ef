"""A real Gitea on loopback. `scripts/install-test-gitea` installs it."""

import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import pytest

from tests.support.waiting import wait

_PROGRAM = Path(__file__).parents[2] / ".tools" / "gitea" / "bin" / "gitea"
_PASSWORD = "a-password-for-the-test"
_NOBODY = 65534
_SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 2
[queue]
TYPE = channel
"""


class Gitea:
    """`owner` is its administrator. Pages hold two items, so that paging counts."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, self.tokens = f"http://127.0.0.1:{port}", {}
        (folder / "app.ini").write_text(_SETTINGS.format(port=port))
        self._folder, self._process = folder, None
        self._argv = [str(folder / "gitea"), "--work-path", str(folder), "--config", str(folder / "app.ini")]
        self._options = {
            "cwd": folder,
            "env": {"HOME": str(folder), "PATH": os.environ["PATH"] + os.pathsep + os.defpath},
        }
        shutil.copy(_PROGRAM, folder)  # the checkout may be closed to the account that runs it
        if os.geteuid() == 0:  # Gitea must have an ordinary account
            for path in (folder, folder / "app.ini"):
                os.chown(path, _NOBODY, _NOBODY)
            self._options |= {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}

    def start(self):
        with (self._folder / "output").open("w") as output:
            self._process = subprocess.Popen(
                [*self._argv, "web"], stdout=output, stderr=output, **self._options
            )
        wait(self._is_up, 100)
        account = ["--username", "owner", "--password", _PASSWORD, "--email", "owner@example.test", "--admin"]
        subprocess.run([*self._argv, "admin", "user", "create", *account], check=True, **self._options)
        self._make_token("owner")

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def add_user(self, name):
        account = {"username": name, "email": f"{name}@example.test", "password": _PASSWORD}
        self.call("POST", "/admin/users", account | {"must_change_password": False})
        self._make_token(name)

    def call(self, method, path, body=None, user="owner"):
        login = base64.b64encode(f"{user}:{self.tokens.get(user, _PASSWORD)}".encode()).decode()
        headers = {"Authorization": f"Basic {login}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"{self.url}/api/v1{path}", data, headers, method=method)
        with urllib.request.urlopen(request, timeout=60) as reply:
            return json.loads(reply.read() or "null")

    def _make_token(self, name):
        wanted = {"name": "test", "scopes": ["all"]}
        self.tokens[name] = self.call("POST", f"/users/{name}/tokens", wanted, name)["sha1"]

    def _is_up(self):
        assert self._process.poll() is None, (self._folder / "output").read_text()
        try:
            with urllib.request.urlopen(f"{self.url}/api/healthz", timeout=60):
                return True
        except OSError:
            return False


@pytest.fixture
def gitea():
    if not _PROGRAM.exists():
        missing = "Gitea is not installed: install micromamba and run scripts/install-test-gitea."
        (pytest.fail if os.environ.get("AGENTCAL_REQUIRE_TOOLS") == "1" else pytest.skip)(missing)
    # Not under tmp_path, which is closed to other accounts.
    with tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as folder:
        server = Gitea(Path(folder))
        try:
            server.start()
            yield server
        finally:
            server.stop()
