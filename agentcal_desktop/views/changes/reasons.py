"""Why work has not landed: the sentences, and under them what the check printed."""

from collections.abc import Iterable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from agentcal_desktop.views.language import translated
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.growing import PlainText
from agentcal_desktop.views.widgets.layouts import column, row


class Reasons(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.sentences = PlainText(self.tr("Why it is not merged"), 4)
        self.output = PlainText(self.tr("The check's output"), 6)
        self.output.setFont(theme.mono(11))
        self._well = QFrame()
        self._well.setObjectName("diffWell")
        self._well.setLayout(row(self.output, margins=(8, 6, 2, 6)))
        self.setLayout(column(self.sentences, self._well, spacing=6))

    def show_reasons(self, reasons: Iterable[str | None]) -> bool:
        """False if there are none."""
        parts = [translated(reason).partition("\n") for reason in reasons if reason]
        sentences = "\n".join(dict.fromkeys(sentence for sentence, _, _ in parts))
        output = "\n\n".join(dict.fromkeys(rest.strip("\n") for _, _, rest in parts if rest.strip()))
        if sentences != self.sentences.text():
            self.sentences.set_text(sentences)
        if output != self.output.text():
            self.output.set_text(output)
            QTimer.singleShot(0, self, self._show_end)  # after the output is laid out
        self._well.setVisible(bool(output))
        return bool(parts)

    def _show_end(self) -> None:
        """A check sums up last."""
        self.output.moveCursor(self.output.textCursor().MoveOperation.End)
        self.output.ensureCursorVisible()
