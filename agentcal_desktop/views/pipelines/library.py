"""Templates and roles: the list of their files, and the choice of one in the task form."""

from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QBoxLayout, QWidget

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.pipelines import LibraryFile
from agentcal_desktop.services.features.pipelines.library import TomlLibrary
from agentcal_desktop.services.features.pipelines.service import PLAN_IT_FOR_ME
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.dialogs import Dialog
from agentcal_desktop.views.widgets.inputs import Combo
from agentcal_desktop.views.widgets.labels import ElidedLabel, Hairline, Label, Pill, restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, clear, column, row, scrolled


class LibraryDialog(Dialog):
    """Read again whenever the person comes back from their editor."""

    def __init__(self, context: Context, parent: QWidget) -> None:
        super().__init__(parent, "", 620)
        self._context = context
        self._drawn: list[LibraryFile] = []
        self.setWindowTitle(self.tr("Templates and roles"))
        self.heading.setText(self.windowTitle())
        shelves = {"templates": self.tr("Templates"), "roles": self.tr("Roles")}
        self.shelves = Segmented(shelves, self.tr("Kind of file"))
        self._list, self.message = column(spacing=10), Label(role="small", wrap=True, selectable=True)
        self.message.setText(self.tr("They are TOML files. Your edits count from the next pipeline on."))
        close = Button(self.tr("Close"))
        self.body.addWidget(self.shelves)
        self.body.addWidget(scrolled(column(self._list, STRETCH, margins=(0, 4, 6, 0))), 1)
        self.body.addWidget(self.message)
        self.buttons.addWidget(close)
        close.clicked.connect(self.reject)
        self.shelves.changed.connect(self._fill)
        self._fill()
        self.resize(620, 540)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.isActiveWindow():
            self._fill()
        super().changeEvent(event)

    @property
    def _shelf(self) -> TomlLibrary[Any]:
        pipelines = self._context.engine.pipelines
        return pipelines.role_library if self.shelves.value() == "roles" else pipelines.template_library

    def _fill(self) -> None:
        if (entries := self._shelf.entries()) != self._drawn:
            self._drawn = entries
            clear(self._list)
            for entry in entries:
                self._list.addLayout(self._draw(entry))

    def _draw(self, entry: LibraryFile) -> QBoxLayout:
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
            button.clicked.connect(partial(self._open, entry.name, copied))
            top.addWidget(button)
        role = "error" if entry.problem else "muted"
        about = Label(entry.problem or translated(entry.description[:600]), role, wrap=True, selectable=True)
        return column(top, about, 6, Hairline(), spacing=2)

    def _open(self, name: str, copied: bool, _checked: bool = False) -> None:
        try:
            path = self._shelf.copy(name) if copied else self._shelf.editable(name)
        except (Refusal, OSError) as error:
            self.message.setText(str(error))
        else:
            opened = QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))
            text = self.tr("Opened {path}") if opened else self.tr("No editor is set for TOML. Open {path}")
            self.message.setText(text.format(path=path))
        self._fill()


class TemplateChoice(Combo):
    """One agent (None), or the name of a template. `about` says what it does, or why it cannot be used."""

    def __init__(self, context: Context, name: str, chosen: str | None = None) -> None:
        super().__init__(name)
        self._context = context
        self._templates: dict[str | None, LibraryFile] = {}
        self.about = Label(role="small", wrap=True)
        self.currentIndexChanged.connect(self._describe)
        self._fill(chosen)

    def open_library(self) -> None:
        dialog = LibraryDialog(self._context, self)
        dialog.finished.connect(self._read_again)
        dialog.open()

    def _read_again(self) -> None:
        self._fill(self.value())

    def _fill(self, chosen: str | None) -> None:
        self._templates = {one.name: one for one in self._context.engine.pipelines.templates()}
        options = {None: self.tr("One agent"), PLAN_IT_FOR_ME: self.tr("Plan it for me")}
        titles = [one.title for one in self._templates.values()]
        for one in self._templates.values():
            title = translated(one.title)
            options.setdefault(one.name, title if titles.count(one.title) == 1 else f"{title} ({one.name})")
        self.set_options(options.items(), chosen)

    def _describe(self) -> None:
        template = self._templates.get(self.value())
        restyle(self.about, "role", "error" if template and template.problem else "small")
        self.about.setText((template.problem or translated(template.description[:400])) if template else "")
