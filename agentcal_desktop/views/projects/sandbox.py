"""The project form's Sandbox tab."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.records import Project
from agentcal_desktop.domain.sandbox import READ_ONLY, Need, NeedKind, Sandbox, needs_from
from agentcal_desktop.services.backend.projects import SandboxInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Values
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.needs import ICONS, need_text
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.inputs import Combo, LineInput
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, clear, column, row, scrolled
from agentcal_desktop.views.widgets.switch import Switch

_LISTS = {
    NeedKind.HOST: "hosts",
    NeedKind.PORT: "ports",
    NeedKind.FOLDER: "folders",
    NeedKind.VARIABLE: "variables",
}


def _entries(sandbox: Sandbox) -> list[Need]:
    return [Need(kind, str(value)) for kind, name in _LISTS.items() for value in getattr(sandbox, name)]


class AllowedRow(QFrame):
    def __init__(self, context: Context, need: Need) -> None:
        super().__init__()
        name = need.value.removesuffix(READ_ONLY)
        self.read_only = QCheckBox(self.tr("Read only"))
        self.read_only.setChecked(name != need.value)
        self.remove = IconButton(context.theme, "x", self.tr("Remove {name}").format(name=name), size=24)
        words = ElidedLabel(name if need.kind is NeedKind.FOLDER else need_text(need))
        icon = IconLabel(context.theme, ICONS[need.kind], size=14)
        line = row(icon, words, self.read_only, self.remove, margins=(10, 2, 3, 2))
        line.setStretch(1, 1)
        self.setLayout(line)
        self.read_only.setVisible(need.kind is NeedKind.FOLDER)


class SandboxPage(QWidget):
    def __init__(self, context: Context, project: Project | None) -> None:
        super().__init__()
        self._context = context
        self._loaded = project.sandbox if project else Sandbox()
        self._allowed = _entries(self._loaded)
        self._found: list[Need] = []  # by trying the repository that the form has now
        self._declined = needs_from(project.declined_needs if project else ())
        self._load_facts, self._load_entry = context.loader(self), context.loader(self)
        title = self.tr("Run set-up, checks, hooks and git in the sandbox")
        self.enabled, self._about = (
            Switch(context.theme, title, self._loaded.enabled),
            Label("", "small", wrap=True),
        )
        self.enabled.toggled.connect(self._describe)
        head = row(column(Label(title, "strong"), self._about, spacing=3), spacing=16)
        head.setStretch(0, 1)
        head.addWidget(self.enabled, alignment=Qt.AlignmentFlag.AlignTop)

        self.runs_without_sandbox = QCheckBox(self.tr("Where no sandbox works, run its commands unconfined"))
        self.runs_without_sandbox.setChecked(bool(project and project.runs_without_sandbox))
        self._problem = Label(role="warning", wrap=True, selectable=True)
        self._fallback = boxed(column(self._problem, self.runs_without_sandbox))
        self._offers_fallback = self.runs_without_sandbox.isChecked()
        self.registries = Label(role="small", wrap=True, selectable=True)
        self._list = column(spacing=3)
        self.refusal, self.caution = Label(role="error", wrap=True), Label(role="warning", wrap=True)
        self.rejected = Label(role="small", wrap=True, selectable=True)
        allowed = column(
            Label(self.tr("Also allowed"), "section"),
            self._adder(),
            self.refusal,
            self.caution,
            self._list,
            self.rejected,
            spacing=6,
        )
        parts = column(
            head, self._fallback, self.registries, allowed, STRETCH, spacing=12, margins=(0, 0, 4, 0)
        )
        self.setLayout(column(scrolled(parts)))
        for label in (self._problem, self.registries, self.refusal, self.caution):
            label.hide()
        self._load_facts(self._read_facts)
        self._describe()
        self._fill()

    def _adder(self) -> QWidget:
        kinds = {
            NeedKind.HOST: self.tr("Host"),
            NeedKind.PORT: self.tr("Local port"),
            NeedKind.FOLDER: self.tr("Folder"),
            NeedKind.VARIABLE: self.tr("Variable"),
        }
        self.kind, self.entry = Combo(self.tr("Kind"), kinds.items()), LineInput(self.tr("What to allow"))
        self.kind.setFixedWidth(120)
        self.kind.currentIndexChanged.connect(self._prompt)
        self.entry.setProperty("handles_enter", True)
        self.entry.submitted.connect(self._add)
        self.entry.textEdited.connect(lambda: self.refusal.hide())
        add = Button(self.tr("Allow"), icon="plus", theme=self._context.theme)
        add.clicked.connect(self._add)
        self._prompt()
        return boxed(row(self.kind, self.entry, add))

    async def obstacle(self) -> str | None:
        """Why the commands cannot run here as the form stands."""
        must_confine = self.enabled.isChecked() and not self.runs_without_sandbox.isChecked()
        return await self._context.backend.projects.sandbox_problem() if must_confine else None

    async def _read_facts(self) -> None:
        projects = self._context.backend.projects
        problem, hosts = await projects.sandbox_problem(), await projects.registries()
        self._problem.say(translated(problem))
        self._offers_fallback |= bool(problem)
        self._describe()
        text = self.tr("Registries taken from your package managers: {hosts}")
        self.registries.say(text.format(hosts=", ".join(hosts)) if hosts else None)

    def allow(self, needs: Iterable[Need]) -> None:
        for need in needs:
            if need.kind is NeedKind.FOLDER:  # writing takes the place of reading
                self._allowed = [
                    one for one in self._allowed if one != replace(need, value=need.value + READ_ONLY)
                ]
            if need not in self._allowed:
                self._allowed.append(need)
        self._fill()

    def allow_found(self, needs: Iterable[Need]) -> None:
        self._found += (new := [need for need in needs if need not in self._allowed])
        self.allow(new)

    def forget_found(self) -> None:
        """What one repository needs must not be saved for another."""
        if self._found:
            self._allowed, self._found = [need for need in self._allowed if need not in self._found], []
            self._fill()

    def values(self) -> Values:
        """An entry that is typed but not yet added counts too."""
        allowed = [*self._allowed, *self._typed()]
        return {
            "sandbox": Sandbox(enabled=self.enabled.isChecked()).allowing(allowed),
            "runs_without_sandbox": self.runs_without_sandbox.isChecked(),
        }

    def applied_to(self, stored: Sandbox) -> Values:
        """The user's changes on top of what is stored now, which an approval may have added to meanwhile."""
        wanted, before = self.values()["sandbox"], _entries(self._loaded)
        removed = set(before) - set(_entries(wanted))
        kept = [need for need in _entries(stored) if need not in removed]
        added = [need for need in _entries(wanted) if need not in before]
        enabled = stored.enabled if wanted.enabled == self._loaded.enabled else wanted.enabled
        return asdict(Sandbox(enabled=enabled).allowing([*kept, *added]))

    def _typed(self) -> list[Need]:
        if not (text := self.entry.text().strip()):
            return []
        kind = self.kind.value()
        is_number = kind is NeedKind.PORT and text.isdecimal() and len(text) < 6
        try:
            given = SandboxInput.parse({_LISTS[kind]: [int(text) if is_number else text]})
        except Invalid:
            reasons = {
                NeedKind.HOST: self.tr("“{text}” is not a host, such as example.org or *.example.org."),
                NeedKind.PORT: self.tr("“{text}” is not a port. Give a number from 1024 to 65535."),
                NeedKind.FOLDER: self.tr(
                    "“{text}” is not a folder that can be allowed. Give a full path, such as ~/datasets."
                ),
                NeedKind.VARIABLE: self.tr("Give only the variable's name, such as DATABASE_URL."),
            }
            raise Invalid(reasons[kind].format(text=text[:200])) from None
        value = str(getattr(given, _LISTS[kind])[0])
        # A folder starts as read-only, the smaller grant.
        return [Need(kind, value.removesuffix(READ_ONLY) + READ_ONLY if kind is NeedKind.FOLDER else value)]

    async def check_typed(self) -> bool:
        """Refuses a typed entry that cannot be allowed. Gives whether the entry may expose credentials."""
        folders = [
            need.value.removesuffix(READ_ONLY) for need in self._typed() if need.kind is NeedKind.FOLDER
        ]
        caution = await self._context.backend.projects.folder_caution(folders[0]) if folders else None
        if caution == "closed":
            raise Invalid(self.tr("AgentCal's own folder stays closed to confined code."))
        return caution == "private"

    def _add(self) -> None:
        self.entry.setFocus()
        self._load_entry(self._allow_typed)

    async def _allow_typed(self) -> None:
        text = self.entry.text()
        try:
            typed = self._typed()
            is_private = await self.check_typed()
        except Invalid as refusal:
            self.refusal.say(translated(str(refusal)))
            return
        if typed:
            self.allow(typed)
            self.refusal.hide()
            if self.entry.text() == text:  # the user may be typing the next entry already
                self.entry.clear()
            warning = self.tr(
                "That folder may hold credentials. All code that agents write for this project can read it."
            )
            self.caution.say(warning if is_private else None)

    def _remove(self, index: int) -> None:
        del self._allowed[index]
        self.entry.setFocus()
        self._fill()

    def _set_read_only(self, index: int, is_read_only: bool) -> None:
        path = self._allowed[index].value.removesuffix(READ_ONLY)
        self._allowed[index] = Need(NeedKind.FOLDER, path + READ_ONLY * is_read_only)

    def _fill(self) -> None:
        """The latest first, next to the field that adds them."""
        clear(self._list)
        for index, need in reversed(list(enumerate(self._allowed))):
            line = AllowedRow(self._context, need)
            line.remove.clicked.connect(lambda _checked=False, index=index: self._remove(index))
            line.read_only.toggled.connect(partial(self._set_read_only, index))
            self._list.addWidget(line)
        if not self._allowed:
            empty = self.tr(
                "Nothing yet. Testing the commands finds what is needed, and a task that needs more asks you."
            )
            self._list.addWidget(Label(empty, "small", wrap=True))
        rejected = "; ".join(need_text(need) for need in self._declined if need not in self._allowed)
        self.rejected.say(
            rejected and self.tr("Rejected, and not asked again: {needs}").format(needs=rejected)
        )
        tab_as_laid_out(self.window())

    def _prompt(self) -> None:
        examples = {
            NeedKind.HOST: self.tr("example.org, *.example.org or example.org:8080"),
            NeedKind.PORT: self.tr("Of a service on this computer, such as 5432"),
            NeedKind.FOLDER: self.tr("A full path, such as ~/datasets"),
            NeedKind.VARIABLE: self.tr("Its name, such as DATABASE_URL"),
        }
        self.entry.setPlaceholderText(examples[self.kind.value()])

    def _describe(self) -> None:
        is_on = self.enabled.isChecked()
        self._fallback.setVisible(is_on and self._offers_fallback)
        self._about.setText(
            self.tr(
                "Confined code writes its worktree, a temporary folder and the project's cache, and reaches its "
                "own ports and the package registries. It cannot read your credentials, your other projects "
                "or secret variables."
            )
            if is_on
            else self.tr(
                "They run unconfined: code that an agent wrote can do all that you can, "
                "and its checks are labelled so."
            )
        )
