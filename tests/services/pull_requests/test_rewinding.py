"""Rewinding a task whose branch is pushed."""

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.services.features.landing.inputs import FilesInput
from agentcal_desktop.services.features.rewind.inputs import RewindInput
from tests.support.github import push_from_elsewhere


async def test_a_rewind_replaces_the_pushed_branch_unless_others_have_pushed(engine, flow, github, tmp_path):
    task = await flow.opened()
    engine.tasks.revise(task.id, "More.")
    assert (await flow.settled(task)).head_commit == github.tip(task.branch) != task.head_commit
    with pytest.raises(Conflict, match="pushed to a pull request"):
        await engine.file_edits.drop(task.id, FilesInput(paths=["a.txt"]))
    with pytest.raises(Conflict, match="empty"):
        await engine.rewinds.rewind(task.id, RewindInput(run_number=0))

    await engine.rewinds.rewind(task.id, RewindInput(run_number=1))
    assert (await flow.settled(task)).pr_number == task.pr_number
    assert github.tip(task.branch) == task.head_commit

    push_from_elsewhere(github, tmp_path / "clone", task.branch, "theirs.txt", "theirs")
    await flow.look(task)
    with pytest.raises(Conflict, match="Someone else has pushed"):
        await engine.rewinds.rewind(task.id, RewindInput(run_number=2))
