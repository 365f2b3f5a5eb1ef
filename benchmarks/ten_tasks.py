"""Ten tasks on a clone of pallets/itsdangerous, two of which break only together."""

import subprocess
import time
from pathlib import Path

from agentcal_desktop.home import Home
from benchmarks.findings import Findings
from tests.support.agents import SCRIPTED, script
from tests.support.landing import shell
from tests.support.repos import git
from tests.support.served import Served
from tests.support.waiting import wait

_RENAME, _USER = "Rename base64_encode", "Test that base64_encode pads nothing"


def _new_test(name: str, expression: str) -> str:
    code = f"from itsdangerous import encoding\\n\\n\\ndef test_{name}():\\n    assert {expression}\\n"
    return f"printf '{code}' > tests/test_itsdangerous/test_{name}.py"


_TASKS = {
    "Test zero": _new_test("zero", "not encoding.int_to_bytes(0)"),
    _RENAME: "git grep -l base64_encode src tests | xargs sed -i s/base64_encode/to_base64/g",
    "Mention the tests": "echo 'Run the tests with pytest.' >> README.md",
    "Test a round trip": _new_test("round_trip", "encoding.bytes_to_int(encoding.int_to_bytes(7)) == 7"),
    "Reword an error": "sed -i 's/Invalid base64-encoded data/The data is not base64/' src/*/encoding.py",
    _USER: _new_test("padding", 'len(encoding.base64_encode("a")) == 2'),
    "Ignore editors' files": "echo '*.swp' >> .gitignore",
    "Add a constant": "echo 'MAX_AGE = 3600' > src/itsdangerous/limits.py; git add .; git commit -qm Limits",
    "Test bytes": _new_test("bytes", 'encoding.want_bytes("a") == b"a"'),
    "Add a page": "printf 'Limits\\n======\\n' > docs/limits.rst",
}


def try_ten_tasks(folder: Path, source: Path, python: Path) -> Findings:
    findings, repository, count = Findings(), folder / "repo", folder / "checks"
    git(folder, "clone", "-q", str(source), str(repository))
    tests, first = f'PYTHONPATH=src "{python}" -m pytest -q', git(repository, "rev-parse", "HEAD")
    served = Served(Home(folder / "home")).start()
    try:
        call, project = served.call, {"path": str(repository), "check_command": f'echo >> "{count}"; {tests}'}
        count.touch()
        project |= {"sandbox": {"folders": [str(count)]}}
        call("POST", "/agents", {"name": "A", "type": "command", "command": SCRIPTED})
        queue = f"/projects/{call('POST', '/projects', project)['id']}/merge-queue"
        tasks = [{"title": title, "description": script(shell(code))} for title, code in _TASKS.items()]
        ids = [call("POST", "/tasks", task)["id"] for task in tasks]
        wait(lambda: len(call("GET", "/tasks", landing="ready")) == 9 and call("GET", queue)["checked"], 600)
        (refused,) = wait(
            lambda: [one for one in call("GET", queue)["tasks"] if 'with "' in (one["reason"] or "")], 600
        )
        rehearsed, began = len(count.read_text()), time.perf_counter()
        merged = call("POST", queue)["merged"]
        findings.figures["seconds to land"] = round(time.perf_counter() - began, 2)
        title = call("GET", f"/tasks/{refused['id']}")["title"]
    finally:
        served.stop()
    reason = refused["reason"].partition("\n")[0]
    findings.figures |= {"landed": len(merged), "checks before that": rehearsed, title: reason}
    if {*merged, refused["id"]} != set(ids) or not all(name in title + reason for name in (_RENAME, _USER)):
        findings.faults.append("One of the two that break together should be left, and name the other.")
    for commit in set(git(repository, "log", "-g", "--format=%H").split()) - {first}:
        git(repository, "checkout", "-q", commit)
        if subprocess.run(tests, shell=True, cwd=repository, capture_output=True).returncode:
            findings.faults.append(f"The base moved to {commit}, which fails its tests.")
    return findings
