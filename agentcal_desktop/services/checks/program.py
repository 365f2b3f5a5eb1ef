"""Checks one commit in a clean checkout. A runner starts it with the folder that holds its `Job`."""

import asyncio
import shutil
import subprocess
import sys
from pathlib import Path

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.errors import Conflict, Refusal
from agentcal_desktop.runner.host import command_argv
from agentcal_desktop.services.checks.job import MERGE_HOOK, Command, Job, Trial, write_trials
from agentcal_desktop.services.checks.pool import CleanCheckout, claim

_LONGEST_PATCH = 3000
_MOST_WRITTEN = 200


class Checker:
    def __init__(self, job: Job, checkout: CleanCheckout) -> None:
        self._job, self._checkout, self._git = job, checkout, checkout.git
        self.code = 0
        self._patch = ""

    async def judge(self) -> list[Trial]:
        """A check that repairs files has judged other files than the commit's, unless it always rewrites them."""
        job = self._job
        trials = [trial := await self._try(job.commit, job.tree)]
        if trial.succeeded and job.hooks:
            await self._git("update-ref", "--no-deref", "HEAD", job.baseline)
            self.code = self._run(["git", "-c", f"core.hooksPath={job.hooks}", "hook", "run", MERGE_HOOK])
            if self.code:
                _say(f"Your {MERGE_HOOK} hook refuses this work.")
                trial.succeeded = False
        if not (trial.succeeded and trial.changed) or await self._git.tree_of(job.baseline) == job.tree:
            return trials
        expected, patch = job.expected_changes, self._patch
        if expected is None:
            _say("The check rewrote files. It now runs without this work, to see whether it always does.")
            trials.append(await self._try(job.baseline, await self._git.tree_of(job.baseline)))
            expected = trials[-1].changed
        repaired = sorted(set(trial.changed) - set(expected))
        self.code, trial.succeeded = int(bool(repaired)), not repaired
        if repaired:
            _say(
                f"{patch}\nThe check passed only after it had rewritten {named(repaired)}, as shown above. "
                "Commit those changes. If they are only its output, remove the files from git."
            )
        return trials

    async def _try(self, commit: str, tree: str) -> Trial:
        checkout, job = self._checkout, self._job
        await checkout.check_out(commit)
        self.code = self._run(job.setup)
        if self.code and checkout.warm:
            _say("Set-up failed beside the dependencies of an earlier check. It now starts without them.")
            await checkout.check_out(commit, cold=True)
            self.code = self._run(job.setup)
        if self.code:
            _say("The project's set-up command failed in a clean checkout.")
            return Trial(tree=tree, succeeded=False)
        await checkout.set_up()
        before, others = await self._state()
        self.code = self._run(job.check)
        after, others_now = await self._state()
        await checkout.checked()
        changed = await self._git.changed_paths(before, after) if after != before else []
        if changed:
            self._patch = (await self._git("diff-tree", "-r", "-p", before, after)).text[:_LONGEST_PATCH]
        written = sorted(others_now - others)[:_MOST_WRITTEN]
        return Trial(tree=tree, succeeded=not self.code, changed=changed, written=written)

    async def _state(self) -> tuple[str, set[str]]:
        """The tracked files as a tree, and the files that are neither tracked nor ignored."""
        index = shutil.copy2(
            self._checkout.git_folder.with_name("index"), self._checkout.git_folder / "trial"
        )
        git = self._git.given({"GIT_INDEX_FILE": str(index)})
        await git("-c", "core.sparseCheckout=false", "add", "--update")
        others = await git.paths("ls-files", "--others", "--exclude-standard")
        return (await git("write-tree")).text, set(self._checkout.without_caches(others))

    def _run(self, command: Command) -> int:
        if not command:
            return 0
        argv = command_argv(command)
        try:
            return subprocess.call(argv, cwd=self._checkout.folder, stdin=subprocess.DEVNULL)
        except OSError as error:
            raise Conflict(f"{argv[0]} could not be started: {error.strerror} ({error.filename}).") from None


def _say(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    sys.stdout.flush()


def main(folder: Path) -> int:
    if (job := Job.read(folder)) is None:
        _say("The check's description cannot be read.")
        return 1
    with claim(Path(job.pool)) as place:
        checker = Checker(job, CleanCheckout(place, job))
        try:
            write_trials(folder, asyncio.run(checker.judge()))
        except Refusal as refusal:
            _say(str(refusal))
            return 1
    return checker.code if checker.code >= 0 else 128 - checker.code


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
