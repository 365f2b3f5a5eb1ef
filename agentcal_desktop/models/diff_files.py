"""The files of a diff, and the reviewers' findings in each."""

from collections import Counter
from collections.abc import Container
from typing import Any

from PySide6.QtCore import QAbstractListModel, QObject, Qt

from agentcal_desktop.domain.diffs import ChangedFile
from agentcal_desktop.domain.records import Finding, Verdict
from agentcal_desktop.models.diff_lines import ROOT, Index

Remark = tuple[Verdict, Finding]


def known_path(named: str | None, paths: Container[str]) -> str | None:
    """A reviewer may write ./a.py, b/a.py or the whole path of its own folder."""
    parts = (named or "").replace("\\", "/").split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((ending for ending in endings if ending in paths), None)


class DiffFiles(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.files: list[ChangedFile] = []
        self.row_of: dict[str, int] = {}
        self.gone: set[str] = set()  # no longer changed, and listed for their comments
        self.remarks: dict[str, list[Remark]] = {}
        self.comments: Counter[str] = Counter()

    def load(self, files: list[ChangedFile], commented: set[str]) -> None:
        self.beginResetModel()
        self.gone = commented - {file.path for file in files}
        self.files = files + [
            ChangedFile(path=path, old_path=None, status="modified", binary=False, additions=0, deletions=0)
            for path in sorted(self.gone)
        ]
        self.row_of = {file.path: row for row, file in enumerate(self.files)}
        self.endResetModel()

    def set_verdicts(self, verdicts: list[Verdict], commit: str | None) -> None:
        """Line numbers hold for one commit, so only each reviewer's last verdict on `commit` is placed."""
        latest = {(one.agent_id, one.role): one for one in verdicts if one.commit == commit}
        self.remarks = {}
        for verdict in latest.values():
            for finding in verdict.findings:
                if path := known_path(finding.file, self.row_of):
                    self.remarks.setdefault(path, []).append((verdict, finding))

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.files)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:  # typing a file's name jumps to its row
            return self.files[index.row()].path.rpartition("/")[2]
        if role == Qt.ItemDataRole.AccessibleTextRole:
            file = self.files[index.row()]
            return self.tr("{path}, {added} added, {removed} removed").format(
                path=file.path, added=file.additions, removed=file.deletions
            )
        return None
