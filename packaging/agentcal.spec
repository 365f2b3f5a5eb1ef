# PyInstaller's description of the bundle; build_bundle.py runs it. Untested on macOS and Windows.
# A folder, not one file: a single file's unpacked copy goes when the app quits, and runners still need it.

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from agentcal_desktop import __version__
from agentcal_desktop.assets import RESOURCES

QT_SETUP = "pyi_rth_pyside6"


def platform_icon():
    if suffix := {"win32": "ico", "darwin": "icns"}.get(sys.platform):
        from PySide6.QtCore import QSize
        from PySide6.QtGui import QImageReader

        reader = QImageReader(str(RESOURCES / "app-icon.svg"))
        reader.setScaledSize(QSize(256, 256) if suffix == "ico" else QSize(1024, 1024))
        path = str(Path(workpath, f"agentcal.{suffix}"))
        assert reader.read().save(path)
        return path


analysis = Analysis(
    [str(Path(SPECPATH, "bundle_entry.py"))],
    # Pages, drivers and plug-ins are imported by name.
    hiddenimports=[
        name for package in ("agentcal_desktop", "apprise", "wakepy") for name in collect_submodules(package)
    ],
    datas=[
        *collect_data_files("agentcal_desktop", includes=["resources/**/*"], include_py_files=True),
        *collect_data_files("agentcal_desktop", includes=["store/migrations/**/*.py"], include_py_files=True),
        *collect_data_files("apprise"),
        *copy_metadata("agentcal", recursive=True),  # versions that libraries look up, and their licences
    ],
    module_collection_mode={"apprise": "pyz+py"},  # it finds its plug-ins by listing their folder
    excludes=["tkinter", "setuptools", "pkg_resources", "pip", "readline"],
)

# Qt's set-up loads Qt. As a module, it is left to the entry script, and a runner stays small.
scripts = [script for script in analysis.scripts if script[0] != QT_SETUP]
qt_setup = [(name, path, "PYMODULE") for name, path, _ in analysis.scripts if name == QT_SETUP]

icon = platform_icon()
program = EXE(
    PYZ(analysis.pure, qt_setup),
    scripts,
    name="agentcal",
    exclude_binaries=True,
    icon=icon,
    hide_console="hide-early" if sys.platform == "win32" else None,  # only a console of its own
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="agentcal")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="AgentCal.app",
        icon=icon,
        version=__version__,
        bundle_identifier="agentcal.app",
        info_plist={"LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
