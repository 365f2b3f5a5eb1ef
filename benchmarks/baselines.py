"""What the launch is measured against: `python -m benchmarks.baselines bare | minimal DATABASE OUT | shell HOME`.

`bare` and `shell` print the wall clock at their first paint. Each imports only what it is said to need.
"""

import os
import sys
import time
from typing import Any


def _leave_at_paint(*_: Any) -> None:
    print(time.time(), flush=True)
    os._exit(0)


def bare() -> None:
    from PySide6.QtWidgets import QApplication, QWidget

    application = QApplication([])
    window = type("Window", (QWidget,), {"paintEvent": _leave_at_paint})()
    window.resize(1440, 900)
    window.show()
    application.exec()


def minimal(database: str, out: str) -> None:
    from PySide6.QtWidgets import QApplication, QLabel
    from sqlmodel import Field, Session, SQLModel, create_engine, select

    class Task(SQLModel, table=True):
        id: str = Field(primary_key=True)
        title: str

    application = QApplication([])
    with Session(create_engine(f"sqlite:///{database}")) as session:
        window = QLabel(session.exec(select(Task).limit(1)).one().title)
    window.resize(1440, 900)
    window.show()
    application.processEvents()
    window.grab().save(out)


def shell(home: str) -> None:
    from agentcal_desktop.cli.main import main
    from agentcal_desktop.views.shell.window import MainWindow

    MainWindow.paintEvent = _leave_at_paint  # type: ignore[method-assign]
    main(["--home", home, "--port", "0"])


if __name__ == "__main__":
    {"bare": bare, "minimal": minimal, "shell": shell}[sys.argv[1]](*sys.argv[2:])
