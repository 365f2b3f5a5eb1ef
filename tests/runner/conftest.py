import json
import os
import subprocess
import uuid

import pytest

from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.host import DETACHED, runner_argv
from agentcal_desktop.runner.processes import end_processes
from agentcal_desktop.runner.protocol import Spec
from tests.support.agents import SCRIPTED, script
from tests.support.waiting import wait


class Runner:
    """A real runner process with no engine."""

    def __init__(self, path, spec, env):
        self.folder, self.spec, self._env, self.processes = RunFolder(path), spec, env, []
        self.folder.write_spec(spec)

    def launch(self):
        argv = runner_argv(self.folder.path)
        self.processes.append(subprocess.Popen(argv, env=os.environ | self._env, **DETACHED))
        return self

    def result(self):
        for process in self.processes:
            process.wait(60)
        return self.folder.read_result()

    def events(self, kind):
        path = self.folder.events_path
        lines = path.read_text("utf-8").split("\n")[:-1] if path.exists() else []
        return [event for event in map(json.loads, lines) if event["kind"] == kind]

    def texts(self, kind="output"):
        return [event["text"] for event in self.events(kind)]

    def shows(self, text, kind="output"):
        def shown():
            result = self.folder.read_result()
            found = next((event for event in self.events(kind) if text in event["text"]), None)
            assert found or not result, result
            return found

        return wait(shown)

    def steer(self, message_id, text):
        self.folder.send({"kind": "steer", "id": message_id, "text": text})

    def answer(self, request, answer, comment=None):
        self.folder.send({"kind": "answer", "id": request["id"], "answer": answer, "comment": comment})


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def runner(tmp_path, work):
    """Prepares a run, by default of the scripted agent. Keywords are fields of its spec."""
    made = []

    def prepare(code="", env=None, **fields):
        usual = {"driver": "command", "argv": SCRIPTED, "prompt": f"A task\n\n{script(code)}"}
        spec = Spec(run_id=str(uuid.uuid4()), task_id="task", cwd=str(work), **usual | fields)
        made.append(Runner(tmp_path / f"run-{len(made)}", spec, env or {}))
        return made[-1]

    yield prepare
    for one in made:
        for process in one.processes:
            process.kill()
            process.wait()
        end_processes(one.spec.run_id)
