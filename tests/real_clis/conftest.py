from dataclasses import replace

import pytest

from agentcal_desktop.domain.states import TaskKind
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.host import module_argv
from agentcal_desktop.services.support.inputs import ConfigInput, TaskInput
from agentcal_desktop.services.tasks.extensions import KindHandler
from agentcal_desktop.services.tasks.phase_policies import PhasePolicy
from tests.support.agents import add_project
from tests.support.real_clis import real_cli  # noqa: F401
from tests.support.repos import make_repo


@pytest.fixture
def cli(real_cli, kind):  # noqa: F811
    return real_cli(kind)


@pytest.fixture
def repo(tmp_path):
    return make_repo(tmp_path / 'it\'s 项目 "one"')


@pytest.fixture
def start(engine, repo, monkeypatch):
    """Starts a task for a CLI. Keywords replace fields of the spec that the engine gives its runs."""
    write_spec = RunFolder.write_spec

    async def start(cli, title="Do the work", description="", *, agent=None, tools=False, **changes):
        def write_changed(folder, spec):
            server = [*module_argv("agentcal_desktop.services.mcp.run_tools"), str(folder.path)]
            write_spec(folder, replace(spec, tools_argv=server if tools else None, **changes))

        if changes.get("read_only"):
            reading = KindHandler(policy=lambda *_: PhasePolicy(read_only=True))
            monkeypatch.setitem(engine.extensions.kinds, TaskKind.TASK, reading)
        monkeypatch.setattr(RunFolder, "write_spec", write_changed)
        engine.settings.update(
            ConfigInput.parse({"min_free_memory_mb": 0, "agent_memory_mb": 0, "retry_backoff_seconds": 0})
        )
        await add_project(engine, repo, copy_files=[".env"], sandbox={})
        cli.register(engine, **(agent or {}))
        return engine.tasks.create(TaskInput.parse({"title": title, "description": description}))

    return start
