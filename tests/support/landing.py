"""A project whose agent runs shell commands, for tests of what lands."""

from pathlib import Path

from agentcal_desktop.services.features.landing.inputs import MergeAllInput
from agentcal_desktop.services.features.pipelines.specs import PipelineInput
from agentcal_desktop.services.support.inputs import ProjectInput
from tests.support.agents import add_task, script
from tests.support.repos import git
from tests.support.waiting import reaches, until

# Imports every module, as a compiler would. Each run adds a line to the file that `COUNT` names.
IMPORTS = 'echo >> "{count}"; for file in *.py; do [ ! -f "$file" ] || python3 -BS "$file" || exit 1; done'


def shell(first, then=":"):
    """Runs `first`, and `then` in each later run, with what it was told in $TOLD."""
    return (
        f"sys.exit(subprocess.call(['sh', '-ec', {then!r} if later.strip() else {first!r}],"
        " env=os.environ | {'TOLD': later}))"
    )


def install_hook(repo, name, body):
    hook = repo / ".git" / "hooks" / name
    hook.write_text(f"#!/bin/sh\n{body}\n")
    hook.chmod(0o755)


class Bench:
    def __init__(self, engine, project, folder):
        self.engine, self.project, self.repo = engine, project, Path(project.path)
        self._count = folder / "checks-run"
        self._count.touch()

    @property
    def checks_run(self):
        return len(self._count.read_text())

    async def change(self, **fields):
        await self.engine.projects.update(self.project.id, ProjectInput.parse(fields))

    async def checks_imports(self, before=":", **fields):
        await self.change(check_command=f"{before}; {IMPORTS.format(count=self._count)}", **fields)

    def add(self, first, then=":", title="A task", after=(), **fields):
        fields = {"depends_on": [task.id for task in after], "max_retries": 0} | fields
        return add_task(self.engine, shell(first, then), title, **fields)

    async def done(self, *arguments, **fields):
        return await reaches(self.engine, self.add(*arguments, **fields), "completed")

    async def failed(self, *arguments, **fields):
        return await reaches(self.engine, self.add(*arguments, **fields), "failed")

    def pipeline(self, *codes):
        """Of stages that run this Python."""
        stages = [{"name": f"Stage {number}", "prompt": script(code)} for number, code in enumerate(codes)]
        return self.engine.pipelines.create(PipelineInput.parse({"title": "Pipeline", "stages": stages}))

    def stages(self, pipeline):
        return [stage.task for stage in self.engine.pipelines.get(pipeline.id).stages]

    async def revised(self, task, status="completed"):
        self.engine.tasks.revise(task.id, "Go on.")
        return await reaches(self.engine, task, status)

    def now(self, task):
        return self.engine.tasks.get(task.id)

    async def lands_as(self, task, landing):
        await until(lambda: self.now(task).landing == landing)
        return self.now(task)

    async def merge(self, task, method=None, **options):
        return await self.engine.changes.merge(task.id, method, **options)

    async def merge_all(self, *tasks):
        ids = [task.id for task in tasks] or None
        return await self.engine.changes.merge_all(self.project.id, MergeAllInput(task_ids=ids))

    async def queue(self):
        return await self.engine.merge_queue.get(self.project.id)

    async def shown(self, task):
        return {file.path: file.task_id for file in (await self.engine.changes.diff(task.id)).files}

    async def left_out(self, task):
        return {one.path: one.reason for one in (await self.engine.changes.diff(task.id)).left_out}

    async def kept(self, task, path):
        (location,) = [
            one.location for one in (await self.engine.changes.diff(task.id)).left_out if one.path == path
        ]
        return Path(location)

    async def put_away(self, task):
        self.engine.tasks.archive(task.id)
        await self.engine.upkeep.clean_up()
        await until(lambda: not Path(task.worktree_path).exists())

    def files(self, commit="main"):
        return set(git(self.repo, "ls-tree", "-r", "--name-only", commit).splitlines()) - {"README.md"}

    def history(self, commit="main"):
        """Every path that any commit up to this one has had."""
        return set(git(self.repo, "log", "-m", "--format=", "--name-only", commit).split()) - {"README.md"}
