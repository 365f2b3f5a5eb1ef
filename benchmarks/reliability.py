"""Whether AgentCal can be left alone: `python -m benchmarks.reliability TRIAL`. Exits 1 on a fault."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.findings import Findings

_CHECKOUT = Path(__file__).resolve().parents[1]


@click.group()
def main() -> None:
    """Each trial has a home, a repository and scripted agents of its own."""


@main.command()
@click.option("--tasks", default=1000, show_default=True, type=click.IntRange(1))
@click.option("--kills", default=200, show_default=True, type=click.IntRange(0))
@click.option("--seed", default=1, show_default=True)
def crashes(tasks: int, kills: int, seed: int) -> None:
    """Run tasks with random dependencies while the app and its runners are killed."""
    from benchmarks.crashes import Crashes

    _try(lambda folder: Crashes(folder, tasks, kills, seed).run())


@main.command()
@click.option("--sequences", default=2000, show_default=True, type=click.IntRange(1))
@click.option("--steps", default=6, show_default=True, type=click.IntRange(1))
@click.option("--seed", default=1, show_default=True, help="That of the first sequence.")
def landing(sequences: int, steps: int, seed: int) -> None:
    """Let agents and the user act at random, and see that what lands was shown and checked."""
    from benchmarks.landing_sequences import try_sequences

    _try(lambda folder: try_sequences(folder, range(seed, seed + sequences), steps))


@main.command()
@click.argument("clone", type=click.Path(exists=True, path_type=Path))
@click.argument("python", type=click.Path(exists=True, path_type=Path))
def ten_tasks(clone: Path, python: Path) -> None:
    """Land ten tasks on a CLONE of pallets/itsdangerous. PYTHON has pytest and freezegun."""
    from benchmarks.ten_tasks import try_ten_tasks

    _try(lambda folder: try_ten_tasks(folder, clone.absolute(), python.absolute()))


@main.command()
@click.option("--minutes", default=60.0, show_default=True, type=click.FloatRange(2))
def soak(minutes: float) -> None:
    """Keep the window lightly busy, and see that nothing in it grows."""
    from benchmarks.soak import soak_window

    _try(lambda folder: soak_window(folder, minutes))


def _try(trial: Callable[[Path], Findings]) -> None:
    folder = Path(tempfile.mkdtemp(prefix="agentcal-reliability-"))
    isolate(folder / "user")
    findings = trial(folder)
    click.echo(findings)
    if findings.faults:
        sys.exit(f"The trial's files are in {folder}.")
    shutil.rmtree(folder)


def isolate(user: Path) -> None:
    """From here on no process sees the machine's own agents, logins, keys or git configuration."""
    (user / "bin").mkdir(parents=True)
    (user / "bin" / "git").symlink_to(shutil.which("git") or sys.exit("git is not on the PATH."))
    os.environ.clear()
    os.environ.update(
        HOME=str(user),
        XDG_RUNTIME_DIR=str(user),
        PATH=f"{user / 'bin'}{os.pathsep}{os.defpath}",
        LANG="C.UTF-8",
        PYTHONPATH=str(_CHECKOUT),
        GIT_CONFIG_NOSYSTEM="1",
        AGENTCAL_NO_DISCOVERY="1",
        QT_QPA_PLATFORM="offscreen",
    )


if __name__ == "__main__":
    main()
