"""The files that a stage produced, as text. Markdown is styled, but nothing in it is loaded or run."""

from PySide6.QtCore import QCoreApplication, QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QTabBar, QWidget

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.editor.editor import MarkdownEditor
from agentcal_desktop.views.widgets.buttons import Button, no_mnemonic
from agentcal_desktop.views.widgets.dialogs import Dialog
from agentcal_desktop.views.widgets.inputs import TextInput
from agentcal_desktop.views.widgets.labels import Hairline, Label, plain_tooltip
from agentcal_desktop.views.widgets.layouts import column


def file_name(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


class FilePreview(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._shown: tuple[str, list[str], object] = ("", [], None)
        self.tabs = QTabBar()
        self.tabs.setAccessibleName(self.tr("Files"))
        self.tabs.setExpanding(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.markdown, self.plain = MarkdownEditor(context.theme), TextInput("")
        self.plain.setObjectName("plainText")
        self.plain.setFont(context.theme.mono())
        self.problem = Label(role="muted", wrap=True)
        self.problem.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = column(self.tabs, Hairline(), 10, spacing=0, margins=(14, 2, 8, 10))
        for view in (self.markdown, self.plain):
            view.setReadOnly(True)
            view.setAccessibleName(self.tr("Contents of the file"))
            view.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
            view.setMinimumHeight(140)
            layout.addWidget(view, 1)
        layout.addWidget(self.problem, 1)
        self.setLayout(layout)
        self.tabs.currentChanged.connect(self._read)
        self.hide()

    def show_files(self, stage_id: str, names: list[str], version: object = None) -> None:
        """They are read again when `version` changes."""
        self.setVisible(bool(names))
        if (stage_id, names, version) == self._shown:
            return
        self._shown = stage_id, names, version
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name in names:
                self.tabs.setTabToolTip(self.tabs.addTab(no_mnemonic(file_name(name))), plain_tooltip(name))
        if names:
            self._read(0)

    def _read(self, index: int) -> None:
        stage_id, names, _ = self._shown
        text, problem = "", None
        try:
            text = self._context.engine.pipelines.preview(stage_id, names[index])
        except Refusal as refusal:
            problem = str(refusal)
        if "\0" in text:
            text, problem = "", self.tr("This file is not text. Open the stage's folder to see it.")
        is_markdown = names[index].lower().endswith((".md", ".markdown"))
        self.markdown.set_source(text if is_markdown else "")
        self.plain.set_text("" if is_markdown else text)
        self.markdown.setVisible(is_markdown and not problem)
        self.plain.setVisible(not is_markdown and not problem)
        self.problem.say(problem)


def show_files(context: Context, parent: QWidget, stage_id: str, names: list[str], first: int = 0) -> None:
    if stage := context.attempt(lambda: context.engine.tasks.get(stage_id)):
        dialog, preview = Dialog(parent, stage.title, 600), FilePreview(context)
        close = Button(QCoreApplication.translate("FilePreview", "Close"))
        close.clicked.connect(dialog.reject)
        dialog.body.addWidget(preview)
        dialog.buttons.addWidget(close)
        preview.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        preview.show_files(stage_id, names)
        preview.tabs.setCurrentIndex(first)
        dialog.resize(760, parent.window().height() - 80)
        dialog.open()
