"""A skill's files, to be read before and after it is installed."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from agentcal_desktop.domain.skills import SkillFile
from agentcal_desktop.views.theme import Theme
from agentcal_desktop.views.widgets.inputs import TextInput
from agentcal_desktop.views.widgets.labels import plain_tooltip
from agentcal_desktop.views.widgets.layouts import row

_LONGEST_SHOWN = 200_000


class FileBrowser(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._files: list[SkillFile] = []
        self.names, self.content = QListWidget(), TextInput(self.tr("The file's content"))
        self.names.setAccessibleName(self.tr("Files"))
        self.names.setFixedWidth(210)
        self.names.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.content.setReadOnly(True)
        self.content.setFont(theme.mono())
        self.setMinimumHeight(220)
        self.setLayout(row(self.names, self.content))
        self.names.currentRowChanged.connect(self._show_file)

    def show_files(self, files: list[SkillFile]) -> None:
        self.names.clear()
        self._files = files
        for file in files:
            icon = self._theme.icon("terminal" if file.executable else "file-text")
            size = self.locale().formattedDataSize(file.size)
            QListWidgetItem(icon, file.path, self.names).setToolTip(plain_tooltip(f"{file.path} · {size}"))
        self.names.setCurrentRow(0)

    def _show_file(self, position: int) -> None:
        if position < 0:
            return
        file = self._files[position]
        size = self.locale().formattedDataSize(file.size)
        if file.text is None:
            text = self.tr("This file is not text. It has {size}.").format(size=size)
        elif len(file.text) > _LONGEST_SHOWN:
            notice = self.tr("Only the beginning of {size} is shown.").format(size=size)
            text = f"{notice}\n\n{file.text[:_LONGEST_SHOWN]}"
        else:
            text = file.text
        self.content.set_text(text)
