"""The list of block styles that `/` opens. The editor keeps the keyboard focus and steers the list."""

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from agentcal_desktop.views.theme import Theme

CODE_BLOCK = "```"
DIVIDER = "---"
ROW_HEIGHT = 30


class SlashMenu(QListWidget):
    chosen = Signal(str)  # the Markdown that starts such a block

    def __init__(self, theme: Theme, editor: QWidget) -> None:
        super().__init__(editor)
        self._theme = theme
        self.setProperty("role", "popup")
        self.setAccessibleName(self.tr("Block styles"))
        self.setWindowFlags(Qt.WindowType.ToolTip | Qt.WindowType.FramelessWindowHint)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemClicked.connect(self.choose)

    def _styles(self) -> list[tuple[str, str, str, str]]:
        """Each style's name, search aliases, icon and Markdown."""
        return [
            (self.tr("Heading 1"), "h1 title", "heading-1", "# "),
            (self.tr("Heading 2"), "h2", "heading-2", "## "),
            (self.tr("Heading 3"), "h3", "heading-3", "### "),
            (self.tr("To-do list"), "todo checkbox", "list-todo", "- [ ] "),
            (self.tr("Bulleted list"), "bullet", "list", "- "),
            (self.tr("Numbered list"), "number", "list-ordered", "1. "),
            (self.tr("Code"), "code", "code", CODE_BLOCK),
            (self.tr("Quote"), "quote", "text-quote", "> "),
            (self.tr("Divider"), "divider", "minus", DIVIDER),
        ]

    def offer(self, query: str, above: QPoint, below: QPoint) -> None:
        """Shows the styles that match, or hides if none does."""
        self.clear()
        for name, aliases, icon, markdown in self._styles():
            if f" {query.casefold()}" in f" {name.casefold()} {aliases}":
                item = QListWidgetItem(self._theme.icon(icon, "muted"), name, self)
                item.setData(Qt.ItemDataRole.UserRole, markdown)
                item.setSizeHint(QSize(0, ROW_HEIGHT))
        if self.count():
            self.setCurrentRow(0)
            self.setFixedSize(220, self.count() * ROW_HEIGHT + 10)
            fits = below.y() + self.height() <= self.screen().availableGeometry().bottom()
            self.move(below if fits else above - QPoint(0, self.height()))
        self.setVisible(self.count() > 0)

    def step(self, rows: int) -> None:
        self.setCurrentRow((self.currentRow() + rows) % self.count())

    def choose(self) -> None:
        self.hide()
        self.chosen.emit(self.currentItem().data(Qt.ItemDataRole.UserRole))
