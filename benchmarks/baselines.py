"""What the launch is measured against: `python -m benchmarks.baselines DATABASE OUT`."""

import sys

from PySide6.QtWidgets import QApplication, QLabel
from sqlmodel import Field, Session, SQLModel, create_engine, select


def minimal(database: str, out: str) -> None:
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


if __name__ == "__main__":
    minimal(*sys.argv[1:])
