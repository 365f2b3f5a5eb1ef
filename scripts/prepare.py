"""Makes `.venv` for `scripts/run` and `scripts/test`, and names the system libraries that Qt lacks."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
LOCKS = {"run": "requirements.lock", "test": "requirements-dev.lock"}
# Debian names a package after its library and version, except these.
DEBIAN_NAMES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}


def main(purpose: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036  (this runs before anything is installed)
        sys.exit("AgentCal needs Python 3.11 or later. Set PYTHON to one, as in PYTHON=python3.12.")
    install(ROOT / LOCKS[purpose])
    needs_screen = purpose == "run" and bool(os.environ.get("DISPLAY"))
    if sys.platform == "linux" and (missing := missing_libraries("xcb" if needs_screen else "offscreen")):
        print(f"Qt needs these system libraries: {', '.join(missing)}", file=sys.stderr)
        print(f"Install them with: {install_command(missing)}", file=sys.stderr)
        sys.exit(purpose == "test")  # the commands that open no window work without them


def install(lock: Path) -> None:
    stamp = VENV / f"{lock.name}.installed"
    wanted = hashlib.sha256(
        bytes(ROOT) + lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    ).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting up {VENV}. This takes a minute or two, once.", file=sys.stderr)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))) and run(sys.executable, "-m", "venv", VENV):
        sys.exit("Python cannot make an environment. On Debian and Ubuntu: sudo apt install python3-venv")
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    if run(*pip, "--no-deps", "-r", lock) or run(*pip, "--no-deps", "--editable", ROOT):
        sys.exit("The packages could not be installed. The cause is above.")
    stamp.write_text(wanted)


def run(*argv: object) -> int:
    return subprocess.run([str(part) for part in argv], stdout=sys.stderr, check=False).returncode


def missing_libraries(platform: str) -> list[str]:
    plugins = list(VENV.glob(f"lib/*/site-packages/PySide6/Qt/plugins/platforms/libq{platform}.so"))
    report = subprocess.run(["ldd", *plugins], capture_output=True, text=True, check=False).stdout
    return sorted(set(re.findall(r"(\S+) => not found", report)))


def install_command(libraries: list[str]) -> str:
    if shutil.which("dnf"):
        return "sudo dnf install " + " ".join(f"'{library}()(64bit)'" for library in libraries)
    packages = {
        DEBIAN_NAMES.get(library) or re.sub(r"(?<=\d)\.so\.", "-", library).replace(".so.", "").lower()
        for library in libraries
    }
    return "sudo apt install " + " ".join(sorted(packages))


if __name__ == "__main__":
    main(sys.argv[1])
