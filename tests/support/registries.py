"""Small projects on uv, npm and cargo, each with a registry on loopback that has the package `answer`."""

# ruff: noqa: RUF012

import hashlib
import io
import json
import os
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.support.repos import git

# Looked up before the tests clean the environment.
_PROGRAMS = {
    name: shutil.which(name, path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    for name in ("uv", "npm", "cargo")
}
_RUSTUP = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")


def _write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def _tarball(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


class Uv:
    address, setup, check, add, manifest = (
        "127.0.0.1",
        "uv sync",
        "uv run python -m unittest",
        "uv add answer",
        "pyproject.toml",
    )
    files = {
        "pyproject.toml": '[project]\nname = "small"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = []\n',
        ".gitignore": ".venv\n__pycache__\n",
        "test_port.py": """import multiprocessing, os, socket, unittest
class Port(unittest.TestCase):
    def test_port(self):
        with socket.create_server(("127.0.0.1", int(os.environ["AGENTCAL_PORT"]))) as server:
            socket.create_connection(server.getsockname()).close()
        multiprocessing.Manager().shutdown()
""",
    }
    new_test = ("test_answer.py", "import answer; assert answer.ANSWER == 42")

    def registry(self, url):
        with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
            archive.writestr("answer.py", "ANSWER = 42")
            archive.writestr(
                "answer-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: answer\nVersion: 1\n"
            )
            archive.writestr(
                "answer-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
            )
            archive.writestr("answer-1.dist-info/RECORD", "")
        return {"simple/answer/answer-1-py3-none-any.whl": wheel.getvalue()}

    def settings(self, url):
        return {".config/uv/uv.toml": f'[[index]]\nurl = "{url}/simple"\ndefault = true\n'}


class Npm:
    address, setup, check, add, manifest = (
        "127.0.0.1",
        "npm install",
        "npm test",
        "npm install answer",
        "package.json",
    )
    files = {
        "package.json": json.dumps({"name": "small", "version": "1.0.0", "scripts": {"test": "node --test"}}),
        ".gitignore": "node_modules\n",
        "port.test.js": """const port = process.env.AGENTCAL_PORT
const server = require("http").createServer((_, reply) => reply.end()).listen(port, "127.0.0.1", async () => {
  await fetch(`http://127.0.0.1:${port}`)
  process.exit(0)
})
""",
    }
    new_test = ("answer.test.js", 'require("assert").equal(require("answer"), 42)')

    def registry(self, url):
        about = {"name": "answer", "version": "1.0.0"}
        packed = _tarball(
            {"package/package.json": json.dumps(about), "package/index.js": "module.exports = 42"}
        )
        release = about | {
            "dist": {"tarball": f"{url}/answer.tgz", "shasum": hashlib.sha1(packed).hexdigest()}
        }
        listing = {"name": "answer", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": release}}
        return {"answer": json.dumps(listing), "answer.tgz": packed}

    def settings(self, url):
        return {".npmrc": f"registry={url}/\naudit=false\nupdate-notifier=false\n"}


class Cargo:
    address, setup, check, add, manifest = (
        "127.0.0.2",
        "cargo fetch",
        "cargo test --lib",
        "cargo add answer",
        "Cargo.toml",
    )
    files = {
        "Cargo.toml": '[package]\nname = "small"\nversion = "0.1.0"\nedition = "2021"\n',
        ".gitignore": "target\n",
        "src/lib.rs": "mod more;\n"
        '#[test] fn port() { let own = std::net::TcpListener::bind("127.0.0.1:0").unwrap();'
        " std::net::TcpStream::connect(own.local_addr().unwrap()).unwrap(); }\n",
        "src/more.rs": "",
    }
    new_test = ("src/more.rs", "#[test] fn is_42() { assert_eq!(answer::ANSWER, 42) }")

    def registry(self, url):
        about = '[package]\nname = "answer"\nversion = "1.0.0"\n'
        packed = _tarball(
            {"answer-1.0.0/Cargo.toml": about, "answer-1.0.0/src/lib.rs": "pub const ANSWER: u8 = 42;"}
        )
        release = {
            "name": "answer",
            "vers": "1.0.0",
            "deps": [],
            "features": {},
            "cksum": hashlib.sha256(packed).hexdigest(),
        }
        return {
            "config.json": json.dumps({"dl": f"{url}/files"}),
            "an/sw/answer": json.dumps(release),
            "files/answer/1.0.0/download": packed,
        }

    def settings(self, url):
        mirror = (
            f'[source.crates-io]\nreplace-with = "mirror"\n[registries.mirror]\nindex = "sparse+{url}/"\n'
        )
        return {".cargo/config.toml": f'{mirror}[registry]\ndefault = "mirror"\n'}


@pytest.fixture
def small_project(engine, repo, serve, tmp_path):
    """Fills `repo` for one package manager, and makes the registry the user's own choice for it."""

    def make(name):
        if not _PROGRAMS[name]:
            (pytest.fail if os.environ.get("AGENTCAL_REQUIRE_TOOLS") == "1" else pytest.skip)(
                f"{name} is missing."
            )
        tool = {"uv": Uv, "npm": Npm, "cargo": Cargo}[name]()
        tool.server = serve(tmp_path / "registry", tool.address)
        _write(tmp_path / "registry", tool.registry(tool.server.url))
        _write(Path(os.environ["HOME"]), tool.settings(tool.server.url))
        _write(repo, tool.files)
        git(repo, "add", "-A")
        git(repo, "commit", "-qm", "Begin")
        engine.environment["PATH"] = f"{Path(_PROGRAMS[name]).parent}:{engine.environment['PATH']}"
        engine.environment["RUSTUP_HOME"] = str(_RUSTUP)
        return tool

    return make
