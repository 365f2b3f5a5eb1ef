"""Builds dist/agentcal, a folder that runs without Python, for the system that this runs on."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
# An environment of its own, as PyInstaller takes in whatever a library could import.
PYTHON = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*argv: object) -> None:
    if subprocess.run([str(part) for part in argv], cwd=BUILD, check=False).returncode:
        sys.exit("The bundle could not be built. The cause is above.")


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    if not PYTHON.exists():
        run(sys.executable, "-m", "venv", BUILD / "venv")
    install = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile")
    # As constraints, the locked versions hold, and another system still gets the packages only it needs.
    run(*install, "--constraint", ROOT / "requirements.lock", "pyinstaller>=6.10,<7", ROOT)
    folders = ("--workpath", BUILD, "--distpath", ROOT / "dist")
    run(PYTHON, "-m", "PyInstaller", "--noconfirm", "--clean", *folders, ROOT / "packaging/agentcal.spec")


if __name__ == "__main__":
    main()
