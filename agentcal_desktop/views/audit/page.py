"""The Audit page."""

import asyncio
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QFrame, QTableView, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.audit import AuditEntry, AuditQuery
from agentcal_desktop.models.refresher import Refresher
from agentcal_desktop.views.audit.export import write_lines
from agentcal_desktop.views.audit.model import DETAIL, TASK, WHAT, WHEN, WHO, AuditModel, action_names
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.page_header import PageHeader
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.empty import EmptyState
from agentcal_desktop.views.widgets.growing import PlainText
from agentcal_desktop.views.widgets.inputs import Combo, SearchInput
from agentcal_desktop.views.widgets.labels import ElidedLabel
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row

AT_A_TIME = 200


class AuditTable(QTableView):
    def __init__(self, model: AuditModel) -> None:
        super().__init__()
        self.setModel(model)
        self.setAccessibleName(self.tr("What happened"))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(32)
        headings = self.horizontalHeader()
        headings.setStretchLastSection(True)
        headings.setHighlightSections(False)
        headings.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for place, width in ((WHO, 100), (WHAT, 135)):
            self.setColumnWidth(place, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def fit_columns(self) -> None:
        """The oldest row has the widest time, as only today's times are shown without a day."""
        oldest = self.model().index(self.model().rowCount() - 1, WHEN).data() or ""
        self.setColumnHidden(WHO, self.width() < 520)  # the chosen entry's detail names them
        self.setColumnWidth(WHEN, max(70, self.fontMetrics().horizontalAdvance(oldest) + 36))
        self.setColumnWidth(TASK, max(100, (self.width() - self.columnViewportPosition(TASK)) * 2 // 5))


class AuditDetail(QFrame):
    """The chosen entry, whole."""

    def __init__(self) -> None:
        super().__init__()
        self.heading, self.text = ElidedLabel(role="strong"), PlainText(self.tr("Detail"), 6)
        self.open_task = Button(self.tr("Open task"), "ghost")
        top = row(self.heading, self.open_task)
        top.setStretch(0, 1)
        self.setLayout(column(top, self.text, spacing=2, margins=(14, 6, 8, 8)))


class AuditPage(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._audit = context, context.backend.audit
        self._job: asyncio.Task[None] | None = None
        self._shown: AuditQuery | None = None
        self._next: str | None = None
        export = Button(self.tr("Export…"), icon="download", theme=context.theme)
        self.header = PageHeader(context, self.tr("Audit"), "scroll-text", export)
        self.search = SearchInput(
            context.theme, self.tr("Search the audit"), self.tr("Search tasks, commands and messages")
        )
        self.action = Combo(self.tr("Action"), [(None, self.tr("Every action")), *action_names().items()])
        self.action.setMinimumWidth(150)
        self.action.setMaxVisibleItems(20)
        self.model = AuditModel(context.theme, self)
        self.table, self.detail = AuditTable(self.model), AuditDetail()
        about = self.tr("Who started, approved, redirected or merged what, and which commands agents ran.")
        self.empty = EmptyState(context.theme, "scroll-text", self.tr("Nothing found"), about)
        filters = row(self.search, self.action, STRETCH)
        filters.setStretch(0, 1000)
        body = column(filters, self.table, self.empty, self.detail, margins=(24, 4, 24, 16))
        body.setStretch(1, 1)
        body.setStretch(2, 1)
        self.setLayout(column(self.header, body, spacing=0))
        self.empty.hide()
        self.detail.hide()

        self._refresher = Refresher(self, 1000)
        self._refresher.due.connect(self._catch_up)
        typing = QTimer(self, singleShot=True, interval=150)
        typing.timeout.connect(self._refresher.now)
        self.search.textChanged.connect(lambda: typing.start())
        for signal in (self.action.currentIndexChanged, context.project_filter_changed):
            signal.connect(self._refresher.now)
        for signal in (context.feed.committed, context.feed.log_grew):
            signal.connect(self._refresher.soon)
        self.table.verticalScrollBar().valueChanged.connect(self._read_on)
        self.table.selectionModel().currentRowChanged.connect(self._show_detail)
        self.table.activated.connect(self._open_task)
        self.detail.open_task.clicked.connect(self._open_task)
        export.clicked.connect(self._choose_file)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._job and self._job.cancel():
            self._shown = None

    def _query(self) -> AuditQuery:
        words = self.search.text().strip()[:200]
        return AuditQuery(q=words, action=self.action.value(), project_id=self._context.project_filter)

    def _is_reading(self) -> bool:
        return bool(self._job and not self._job.done())

    def _catch_up(self) -> None:
        """New events reload the table, unless the user has scrolled down or is searching for words."""
        query = self._query()
        is_settled = self._is_reading() or self.table.verticalScrollBar().value() or query.q
        if query != self._shown or not is_settled:
            if self._job:
                self._job.cancel()
            self._shown = query
            self._job = self._context.launch(self._read(query, None))

    def _read_on(self, position: int) -> None:
        is_near_the_end = position >= self.table.verticalScrollBar().maximum() - 20
        if position and is_near_the_end and self._next and self._shown and not self._is_reading():
            self._job = self._context.launch(self._read(self._shown, self._next))

    async def _read(self, query: AuditQuery, cursor: str | None) -> None:
        wanted = AT_A_TIME
        while wanted > 0:
            page = await self._audit.search(query, cursor, wanted)
            if not isValid(self):
                return
            if cursor:
                self.model.extend(page.entries)
            elif page.entries != self.model.entries:
                self._replace(page.entries)
            self._next = cursor = page.next
            wanted = wanted - len(page.entries) if cursor else 0
            self._sum_up(searching=wanted > 0)

    def _replace(self, entries: list[AuditEntry]) -> None:
        chosen = self._chosen()
        self.model.replace(entries)
        self.table.scrollToTop()
        if chosen in entries:
            self.table.selectRow(entries.index(chosen))
        self._show_detail()

    def _sum_up(self, searching: bool) -> None:
        count = self.locale().toString(len(self.model.entries))
        if searching:
            text = self.tr("{count} found so far; searching further back…")
        else:
            text = self.tr("The newest {count}; scroll for more") if self._next else self.tr("{count} in all")
        self.header.summary.setText(text.format(count=count))
        self.empty.setVisible(not (self.model.entries or searching))
        self.table.setVisible(self.empty.isHidden())
        self.table.fit_columns()

    def _chosen(self) -> AuditEntry | None:
        index = self.table.currentIndex()
        return self.model.entries[index.row()] if index.isValid() else None

    def _show_detail(self) -> None:
        self.detail.setVisible(bool(entry := self._chosen()))
        if entry:
            parts = (self.model.words(entry, place) for place in (WHO, WHAT, TASK))
            moment = f"{entry.timestamp.astimezone():%Y-%m-%d %H:%M:%S}"
            self.detail.heading.setText(" · ".join(filter(None, (moment, *parts))))
            self.detail.text.set_text(text := self.model.words(entry, DETAIL))
            self.detail.text.setVisible(bool(text))
            self.detail.open_task.setVisible(bool(entry.task_id))

    def _open_task(self) -> None:
        if (entry := self._chosen()) and (task_id := entry.task_id):
            self._context.launch(self._open_unless_deleted(task_id))

    async def _open_unless_deleted(self, task_id: str) -> None:
        context, deleted = self._context, self.tr("That task has been deleted.")
        if await context.backend.tasks.many([task_id]):
            context.open_task(task_id)
        else:
            context.toast(deleted)

    def _choose_file(self) -> None:
        suggested = Path.home() / f"agentcal-audit-{datetime.now().astimezone():%Y-%m-%d}.jsonl"
        chooser = QFileDialog(self, self.tr("Export as JSON Lines"), str(suggested), "JSON Lines (*.jsonl)")
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.fileSelected.connect(lambda path: self._context.launch(self._export(Path(path))))
        chooser.open()

    async def _export(self, path: Path) -> None:
        context, done = self._context, self.tr("Exported {count} entries to {name}.")
        count = await write_lines(self._audit.export(self._query()), path)
        context.toast(done.format(count=count, name=path.name))
