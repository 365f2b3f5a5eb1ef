"""Checks one commit in a clean checkout. A runner starts it with the folder that holds its `Job`."""

import asyncio
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from agentcal_desktop.domain.diffs import named
from agentcal_desktop.domain.errors import Conflict, Refusal
from agentcal_desktop.runner.sandbox.policy import Policy
from agentcal_desktop.services.checks.commands import Ran, run_command
from agentcal_desktop.services.checks.job import MERGE_HOOK, Command, Job, Trial, write_trials
from agentcal_desktop.services.checks.pool import CleanCheckout, claim
from agentcal_desktop.services.git.checkouts import untrusted

_LONGEST_PATCH = 3000
_LONGEST_OUTPUT = 4000
_MOST_WRITTEN = 200


class _Stopped(Exception):
    pass


class Checker:
    def __init__(self, job: Job, checkout: CleanCheckout) -> None:
        self._job, self._checkout, self._git = job, checkout, checkout.git
        self.code = 0
        self._patch = ""
        self._output: IO[bytes] = sys.stdout.buffer
        self._policy: Policy | None = None
        self._last = Ran()
        self.is_stopped = False
        self._learned: list[str] = []

    async def judge(self) -> list[Trial]:
        try:
            if self._job.learn_on:
                with self._separate_output():
                    await self._set_up(self._job.learn_on, learns=True)
            trials = await self._judge()
        except _Stopped:  # a command may wait for refused access until its time is up
            trials = [self._failure(self._job.tree)]
            if not set(self._last.needs) - set(self._job.harmless):
                return []
        own, harmless = trials[0], self._job.harmless
        if len(trials) > 1 and trials[1].succeeded:
            harmless = trials[1].needs
        own.contacted = self._learned
        if not own.succeeded:
            own.needs = [need for need in own.needs if need not in harmless]
        return trials

    async def _judge(self) -> list[Trial]:
        """Runs the check on the work, and on the baseline where that is needed to explain the result.

        A check that rewrites files has not judged the commit's own, so it fails unless it always rewrites
        them.
        """
        job = self._job
        trials = [trial := await self._try()]
        if trial.succeeded and job.hooks:
            await self._git("update-ref", "--no-deref", "HEAD", job.baseline)
            self.code = await self._run(
                ["git", "-c", f"core.hooksPath={job.hooks}", "hook", "run", MERGE_HOOK]
            )
            if self.code:
                _say(f"Your {MERGE_HOOK} hook refuses this work.")
                trial.succeeded, trial.needs = False, self._last.needs
                return trials
        if await self._git.tree_of(job.baseline) == job.tree:
            self._require_no_obstacle()
            return trials
        code, patch, expected = self.code, self._patch, job.expected_changes
        obstacle = self._last.obstacle
        if (expected is None and (trial.changed or not trial.succeeded)) or obstacle:
            trials.append(await self._try_baseline())
            expected = trials[-1].changed
        if not trial.succeeded:
            if obstacle and not trial.needs:
                self._require_no_obstacle()
            if not (trials[-1].succeeded if len(trials) > 1 else job.baseline_passes):
                _say("The check fails without this work too.")
            self.code = code
            return trials
        own = await self._git.changed_paths(job.baseline, job.commit) if trial.changed else []
        repaired = sorted(set(trial.changed) - (set(expected or ()) - set(own)))
        self.code, trial.succeeded = int(bool(repaired)), not repaired
        if repaired:
            trial.needs = []
            _say(
                f"{patch}\nThe check passed only after it had rewritten {named(repaired)}, as shown above. "
                "Commit those changes. If they are only its output, remove the files from git."
            )
        return trials

    def _require_no_obstacle(self) -> None:
        """Raises if the last check, which ran without the work, met an obstacle."""
        if self._last.obstacle:
            raise Conflict(self._last.obstacle)

    async def _try_baseline(self) -> Trial:
        """Checks the baseline with separate output, so that the run's output is about the work alone."""
        with self._separate_output() as output:
            tree = await self._git.tree_of(self._job.baseline)
            is_set_up = await self._set_up(self._job.baseline)
            trial = await self._check(tree) if is_set_up else self._failure(tree)
            output.seek(max(0, output.seek(0, os.SEEK_END) - _LONGEST_OUTPUT))
            trial.output = output.read().decode(errors="replace").replace("\0", "") or "It printed nothing."
        return trial

    async def _try(self) -> Trial:
        job = self._job
        if await self._set_up(job.commit):
            return await self._check(job.tree)
        code, failure = self.code, self._failure(job.tree)
        if set(failure.needs) - set(job.harmless):
            return failure
        with self._separate_output():
            is_works_fault = await self._git.tree_of(job.baseline) != job.tree and await self._set_up(
                job.baseline
            )
        if not is_works_fault:  # a registry is down, say, which must not stand as a verdict
            raise Conflict("The project's set-up command fails in a clean checkout, even without this work.")
        _say("The project's set-up command fails in a clean checkout of this work.")
        self.code = code
        return failure

    def _failure(self, tree: str) -> Trial:
        return Trial(tree=tree, succeeded=False, needs=self._last.needs)

    async def _set_up(self, commit: str, learns: bool = False) -> bool:
        for cold in (learns, True):  # an earlier check's dependencies may break the set-up
            await self._checkout.check_out(commit, cold=cold)
            policy = self._checkout.policy()
            self._policy = policy and replace(policy.reaching(self._learned), learns=learns)
            self.code = await self._run(self._job.setup)
            if not (self.code and self._checkout.warm):
                break
        return not self.code

    async def _check(self, tree: str) -> Trial:
        await self._checkout.set_up()
        before, others = await self._state()
        self.code = await self._run(self._job.check)
        after, others_now = await self._state()
        await self._checkout.checked()
        changed = await self._git.changed_paths(before, after) if after != before else []
        if changed:
            self._patch = (await self._git("diff-tree", "-r", "-p", before, after)).text[:_LONGEST_PATCH]
        written = sorted(others_now - others)[:_MOST_WRITTEN]
        return Trial(
            tree=tree, succeeded=not self.code, changed=changed, written=written, needs=self._last.needs
        )

    @contextmanager
    def _separate_output(self) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryFile() as self._output:
            yield self._output
        self._output = sys.stdout.buffer

    async def _state(self) -> tuple[str, set[str]]:
        """Gives the tracked files as a tree, and the files that are neither tracked nor ignored."""
        index = untrusted.copy(
            self._checkout.git_folder.with_name("index"), self._checkout.git_folder / "trial"
        )
        git = self._git.given({"GIT_INDEX_FILE": str(index)})
        await git("-c", "core.sparseCheckout=false", "add", "--update")
        others = await git.paths("ls-files", "--others", "--exclude-standard")
        return (await git("write-tree")).text, set(self._checkout.without_caches(others))

    async def _run(self, command: Command) -> int:
        if self.is_stopped:
            raise _Stopped
        checkout = self._checkout
        self._last = ran = run_command(
            command, checkout.folder, checkout.environment, self._policy, self._output
        )
        if self.is_stopped:
            raise _Stopped
        await checkout.restore_settings()
        self._learned += ran.contacted
        return ran.code


def _say(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    sys.stdout.flush()


def main(folder: Path) -> int:
    if (job := Job.read(folder)) is None:
        _say("The check's description cannot be read.")
        return 1
    if job.policy is None:
        _say("This check runs unconfined, with all that your account can do.")
    with claim(Path(job.pool)) as place:
        checker = Checker(job, CleanCheckout(place, job, dict(os.environ)))
        # Only note the signal. The runner ends the command too, and its refused access and clean-up still
        # matter.
        signal.signal(signal.SIGTERM, lambda *_: setattr(checker, "is_stopped", True))
        try:
            write_trials(folder, asyncio.run(checker.judge()))
        except Refusal as refusal:
            _say(str(refusal))
            return 1
    if checker.is_stopped:
        return 1
    return checker.code if checker.code >= 0 else 128 - checker.code


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
