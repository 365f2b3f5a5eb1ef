"""A table as a list. Unlike a list view, a table opens without asking the model about each row."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableView


def make_one_column(table: QTableView, row_height: int) -> None:
    table.setShowGrid(False)
    table.setTabKeyNavigation(False)
    table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.horizontalHeader().hide()
    table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    table.verticalHeader().hide()
    table.verticalHeader().setMinimumSectionSize(row_height)
    table.verticalHeader().setDefaultSectionSize(row_height)
    table.verticalScrollBar().setSingleStep(row_height)
