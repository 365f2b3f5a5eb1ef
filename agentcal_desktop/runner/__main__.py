"""The runner: `python -m agentcal_desktop.runner FOLDER` carries out the run that the folder describes."""

import signal
import sys
import time
import traceback
from pathlib import Path

from agentcal_desktop.domain.logs import Kind
from agentcal_desktop.domain.states import Fault, Outcome
from agentcal_desktop.domain.text import Text
from agentcal_desktop.runner.drivers import driver_for
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.host import adopt_orphans, try_lock
from agentcal_desktop.runner.protocol import Result
from agentcal_desktop.runner.run import Run

_LOCK_ATTEMPTS = 200


def main(folder: RunFolder) -> None:
    with folder.lock_path.open("ab") as lock:
        # The app holds the lock for an instant whenever it looks for signs of life.
        for _ in range(_LOCK_ATTEMPTS):
            if try_lock(lock):
                if not folder.started():
                    _carry_out(folder)
                return
            if folder.started():
                return
            time.sleep(0.01)


def _carry_out(folder: RunFolder) -> None:
    adopt_orphans()
    try:
        spec = folder.read_spec()
    except (ValueError, FileNotFoundError) as error:
        damage = Text("The run's spec.json cannot be read: {error}", error=error)
        return folder.write_result(Result(outcome=Outcome.LOST, ended_at=time.time(), error=damage))
    run = Run(folder, spec)
    signal.signal(signal.SIGTERM, lambda *_: run.force(Outcome.LOST, Text("The system stopped the run.")))
    try:
        result = run.carry_out(driver_for(run))
    except OSError as error:
        reason: str = Text(
            "{program} could not be started: {strerror} ({filename}).",
            program=spec.argv[0],
            strerror=error.strerror,
            filename=error.filename,
        )
        result = Result(outcome=Outcome.COULD_NOT_START, ended_at=time.time(), error=reason)
    except Exception as error:
        traceback.print_exc()
        reason = run.journal.mask(Text("The runner failed: {error}", error=repr(error)))
        result = Result(outcome=Outcome.FAILED, ended_at=time.time(), error=reason, fault=Fault.TRANSIENT)
    if result.error:
        level = "info" if result.outcome is Outcome.KILLED else "error"
        run.journal.log(Kind.NOTE, result.error.partition("\n")[0], level=level)
    while not _written(run, result) and folder.path.is_dir():
        time.sleep(1)  # the disk is full; the result is worth waiting for
    return None


def _written(run: Run, result: Result) -> bool:
    try:
        if flushed := run.journal.flush():
            run.folder.write_result(result)
    except OSError:
        return False
    return flushed


if __name__ == "__main__":
    main(RunFolder(Path(sys.argv[1])))
