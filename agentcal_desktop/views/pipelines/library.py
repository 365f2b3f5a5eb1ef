"""Templates and roles: the list of their files, and the choice of a template in the task form."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QBoxLayout, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.pipelines import PLAN_IT_FOR_ME, LibraryFile, LibraryKind
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.dialogs import Dialog
from agentcal_desktop.views.widgets.inputs import Combo
from agentcal_desktop.views.widgets.labels import ElidedLabel, Hairline, Label, Pill, restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row, scrolled


class LibraryDialog(Dialog):
    """The files are read again whenever the person comes back from their editor."""

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent, "", 620)
        self._context = context
        self._drawn: list[LibraryFile] = []
        self._load = context.loader(self)
        self.setWindowTitle(self.tr("Templates and roles"))
        self.heading.setText(self.windowTitle())
        kinds = {"templates": self.tr("Templates"), "roles": self.tr("Roles")}
        self.kinds = Segmented(kinds, self.tr("Kind of file"))
        self._list, self.message = column(spacing=10), Label(role="small", wrap=True, selectable=True)
        self.message.setText(self.tr("They are TOML files. Your edits count from the next pipeline on."))
        close = Button(self.tr("Close"))
        self.body.addWidget(self.kinds)
        self.body.addWidget(scrolled(column(self._list, STRETCH, margins=(0, 4, 6, 0))), 1)
        self.body.addWidget(self.message)
        self.buttons.addWidget(close)
        close.clicked.connect(self.reject)
        self.kinds.changed.connect(self._fill)
        self._fill()
        self.resize(620, 540)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self._fill()
        super().changeEvent(event)

    def _fill(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        pipelines = self._context.backend.pipelines
        kind: LibraryKind = "roles" if self.kinds.value() == "roles" else "templates"
        entries = await (pipelines.roles() if kind == "roles" else pipelines.templates())
        if entries != self._drawn:
            self._drawn = entries
            clear(self._list)
            for entry in entries:
                self._list.addLayout(self._draw(kind, entry))

    def _draw(self, kind: LibraryKind, entry: LibraryFile) -> QBoxLayout:
        own = Pill(self._context.theme, self.tr("Yours"), "pr_open") if entry.is_own else 0
        top = row(
            ElidedLabel(translated(entry.title), "strong"),
            own,
            ElidedLabel(Path(entry.path).name, "small"),
            STRETCH,
        )
        for name, copied in ((self.tr("Copy"), True), (self.tr("Edit"), False)):
            button = Button(name, "ghost" if copied else "plain")
            button.setAccessibleDescription(entry.title)
            button.clicked.connect(partial(self._open, kind, entry.name, copied))
            top.addWidget(button)
        role = "error" if entry.problem else "muted"
        about = Label(
            translated(entry.problem) or translated(entry.description)[:600], role, wrap=True, selectable=True
        )
        return column(top, about, 6, Hairline(), spacing=2)

    def _open(self, kind: LibraryKind, name: str, copied: bool, _checked: bool = False) -> None:
        self._context.launch(self._open_file(kind, name, copied))

    async def _open_file(self, kind: LibraryKind, name: str, copied: bool) -> None:
        success, failure = self.tr("Opened {path}"), self.tr("No editor is set for TOML. Open {path}")
        try:
            path = await self._context.backend.pipelines.file_to_edit(kind, name, copied)
        except Refusal as refusal:
            text = translated(str(refusal))
        else:
            text = (success if QDesktopServices.openUrl(QUrl.fromLocalFile(path)) else failure).format(
                path=path
            )
        if isValid(self):
            self.message.setText(text)
            self._fill()


class TemplateChoice(Combo):
    """One agent (None), or the name of a template. `about` describes the template, or says why it is unusable."""

    def __init__(
        self, context: Context, name: str, chosen: str | None = None, others: Mapping[str, str] | None = None
    ) -> None:
        """`others` are further choices that are no templates, as {value: words}."""
        super().__init__(name)
        self._context, self._others = context, others or {}
        self._templates: dict[str | None, LibraryFile] = {}
        self.about = Label(role="small", wrap=True)
        self.currentIndexChanged.connect(self._describe)
        self._load = context.loader(self)
        self._fill(chosen, pending=chosen)
        self._read_again()

    def open_library(self) -> None:
        dialog = LibraryDialog(self._context, self)
        dialog.finished.connect(self._read_again)
        dialog.open()

    def _read_again(self) -> None:
        self._load(self._read)

    async def _read(self) -> None:
        templates = await self._context.backend.pipelines.templates()
        self._templates = {template.name: template for template in templates}
        self._fill(self.value())
        self._describe()

    def _fill(self, chosen: str | None, pending: str | None = None) -> None:
        """`pending` is a template to offer by its bare name until the library has been read."""
        options: dict[str | None, str] = {None: self.tr("One agent")}
        options.update([*self._others.items(), (PLAN_IT_FOR_ME, self.tr("Plan it for me"))])
        titles = [one.title for one in self._templates.values()]
        for one in self._templates.values():
            title = translated(one.title)
            options.setdefault(one.name, title if titles.count(one.title) == 1 else f"{title} ({one.name})")
        if pending:
            options.setdefault(pending, pending)
        self.set_options(options.items(), chosen)

    def _describe(self) -> None:
        template = self._templates.get(self.value())
        restyle(self.about, "role", "error" if template and template.problem else "small")
        about = (translated(template.problem) or translated(template.description)[:400]) if template else ""
        self.about.setText(about)
