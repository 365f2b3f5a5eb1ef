"""The cards under a line: a reviewer's finding, or a comment that is not sent yet."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame

from agentcal_desktop.models.diff_drafts import Draft, Drafts
from agentcal_desktop.models.diff_files import Remark
from agentcal_desktop.views.changes.wording import reviewer_name, severity_look
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import IconButton
from agentcal_desktop.views.widgets.growing import GrowingInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label, Pill
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row

_LONGEST_FINDING = 4000


class FindingCard(QFrame):
    def __init__(self, context: Context, remark: Remark) -> None:
        super().__init__()
        verdict, finding = remark
        commit = verdict.commit[:7]
        place = self.tr("line {line} of {commit}").format(line=finding.line, commit=commit)
        top = row(
            Pill(context.theme, *severity_look(finding.severity)),
            ElidedLabel(reviewer_name(context, verdict), "strong"),
            STRETCH,
            Label(place if finding.line else commit, "small"),
        )
        message = Label(finding.message[:_LONGEST_FINDING], wrap=True, selectable=True)
        self.setLayout(column(top, message, spacing=6, margins=(10, 8, 10, 9)))


class DraftCard(QFrame):
    """What is typed is kept at once."""

    left = Signal()
    delete_requested = Signal()

    def __init__(self, context: Context, drafts: Drafts, draft: Draft, *, is_placed: bool) -> None:
        super().__init__()
        self.draft = draft
        if draft.line is None:
            title = self.tr("Draft on this file")
        elif is_placed:
            title = self.tr("Draft")
        else:
            title = self.tr("Draft on line {line}, which has changed: {code}").format(
                line=draft.line, code=draft.code.strip()
            )
        self.input = GrowingInput(self.tr("Comment"), self.tr("What should change here?"), most_lines=8)
        self.input.setObjectName("plainText")
        self.input.setToolTip(self.tr("Enter keeps the comment. Shift+Enter starts a new line."))
        self.input.document().setDocumentMargin(0)
        self.input.set_text(draft.text)
        self.input.moveCursor(self.input.textCursor().MoveOperation.End)
        self.input.textChanged.connect(lambda: drafts.edit(draft, self.input.text()))
        self.input.submitted.connect(self.left)
        self.input.installEventFilter(self)
        delete = IconButton(context.theme, "trash-2", self.tr("Delete this comment"), size=24)
        delete.clicked.connect(self.delete_requested)
        mark = IconLabel(context.theme, "message-square", "pr_open", 13)
        top = row(mark, ElidedLabel(title, "section"), STRETCH, delete, spacing=6)
        self.setLayout(column(top, self.input, spacing=0, margins=(10, 3, 4, 8)))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            event.accept()  # or the window would close the panel
            if event.type() is QEvent.Type.KeyPress:
                self.left.emit()
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A key that the field has no use for must not move the diff behind it."""
