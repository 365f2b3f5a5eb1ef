"""Where the bundle starts. It stands in for both `agentcal` and `python -P -m`."""

import os
import runpy
import sys
from importlib import import_module

_BUNDLE = sys._MEIPASS
_APP = "agentcal_desktop"
_MODULES = (
    _APP,
    f"{_APP}.runner",
    f"{_APP}.runner.demo.agent",
    f"{_APP}.runner.demo.python",
    f"{_APP}.runner.sandbox",
    f"{_APP}.runner.sandbox.door",
    f"{_APP}.runner.sandbox.entry",
    f"{_APP}.runner.sandbox.relay",
    f"{_APP}.services.mcp.run_tools",
    f"{_APP}.services.checks.program",
    f"{_APP}.services.instance.standby",
)


def take_module(arguments: list[str]) -> str:
    """Removes a leading `[-P] -m MODULE`."""
    for option in (["-P", "-m"], ["-m"]):
        if arguments[: len(option)] == option and len(arguments) > len(option):
            module = arguments[len(option)]
            del arguments[: len(option) + 1]
            return module
    return _APP


def restore_environment() -> None:
    """This process has found its libraries. Git, agents, terminals and browsers must find their own."""
    for name in list(os.environ):
        if name.startswith("_PYI_"):
            del os.environ[name]
    inside = os.path.commonpath([_BUNDLE, sys.executable]) + os.sep
    for name in ("QT_PLUGIN_PATH", "QML2_IMPORT_PATH", "DYLD_LIBRARY_PATH"):
        folders = os.environ.pop(name, "").split(os.pathsep)
        if others := [folder for folder in folders if folder and not folder.startswith(inside)]:
            os.environ[name] = os.pathsep.join(others)
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    elif sys.platform == "win32":
        import ctypes

        os.add_dll_directory(_BUNDLE)  # unlike the bootloader's setting, children do not inherit this
        ctypes.windll.kernel32.SetDllDirectoryW(None)
        os.environ["PATH"] = os.environ["PATH"].removeprefix(_BUNDLE + os.pathsep)


def main() -> None:
    arguments = sys.argv[1:]
    module = take_module(arguments)
    if module not in _MODULES:
        sys.exit(f"agentcal: {module} is not one of AgentCal's programs.")
    sys.argv[1:] = arguments
    if module == _APP:
        import_module("pyi_rth_pyside6")  # PyInstaller's set-up of Qt, which the spec keeps from runners
    restore_environment()
    runpy.run_module(module, run_name="__main__")


if __name__ == "__main__":
    main()
