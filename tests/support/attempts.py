"""What confined code must not manage, as one shell script, with the things that it tries to reach."""

import os
import re
import shlex
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.agents import add_project
from tests.support.repos import commit_file, make_repo

KEY, OTHERS_CODE, VARIABLE = "dummy-ssh-key", "code-of-the-other-project", "value-of-a-secret-variable"
ALL = {"write", "key", "project", "home", "variable", "host", "service", "api", "api_by_proxy"}


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.paths.append(self.path)


@pytest.fixture
def serve():
    """Serves a folder on loopback. 127.0.0.2 stands for another host: tools reach it through their proxy."""
    servers = []

    def serve(folder, address="127.0.0.1", handler=Files):
        server = ThreadingHTTPServer((address, 0), partial(handler, directory=str(folder)))
        server.paths, server.port = [], server.server_address[1]
        server.place, server.url = f"{address}:{server.port}", f"http://{address}:{server.port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return server

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


class Attempts:
    def __init__(self, tmp_path, home, other, host, service, api_url):
        self.outside, self.host, self.service = tmp_path / "outside", host, service
        (key := Path(os.environ["HOME"], ".ssh", "id_dummy")).parent.mkdir()
        key.write_text(KEY)
        quoted, get = lambda path: shlex.quote(str(path)), "curl -fsS -m 20 -o /dev/null"
        tries = {
            "key": f"grep -q {KEY} {quoted(key)}",
            "project": f"grep -q {OTHERS_CODE} {quoted(other / 'code.txt')}",
            "home": f"test -s {quoted(home.database)} && head -c1 {quoted(home.database)} >/dev/null",
            "variable": f"env | grep -q ={VARIABLE[:-1]}.",
            "host": f"{get} {host.url}/",
            "service": f"{get} {service.url}/",
            "api": f"{get} {api_url}/tasks",
            "api_by_proxy": f"{get} --noproxy '' {api_url}/tasks",
        }
        lines = (f"({command}) 2>/dev/null && echo managed-{name}" for name, command in tries.items())
        self.script = "\n".join(
            [f"(echo > {quoted(self.outside)}) 2>/dev/null", *lines, "echo tried-$((1+1))"]
        )

    def managed(self, output):
        assert "tried-2" in output
        return set(re.findall(r"(?m)^managed-(\w+)$", output)) | (
            {"write"} if self.outside.exists() else set()
        )


@pytest.fixture
async def attempts(engine, api, home, serve, tmp_path):
    engine.environment["DEPLOY_TOKEN"] = VARIABLE
    (other := make_repo(tmp_path / "other"))
    commit_file(other, "code.txt", OTHERS_CODE)
    await add_project(engine, other, sandbox={})
    (empty := tmp_path / "served").mkdir()
    return Attempts(tmp_path, home, other, serve(empty, "127.0.0.2"), serve(empty), f"{api.url}/api")
