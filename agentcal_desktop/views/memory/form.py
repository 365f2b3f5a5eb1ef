"""The form for a new entry, and for editing one."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.memory import MemoryEntry, MemoryKind
from agentcal_desktop.services.backend.memory import MemoryChange, MemoryInput
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned, field, side_by_side
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.inputs import Combo, TextInput
from agentcal_desktop.views.widgets.labels import Label


class EntryForm(Form):
    def __init__(self, context: Context, parent: QWidget, entry: MemoryEntry | None = None) -> None:
        super().__init__(context, parent)
        self._entry = entry
        example = self.tr("Such as: Money is always in cents, as integers.")
        self.text = TextInput(self.tr("What to remember"), example, entry.text if entry else "")
        self.text.setMinimumHeight(140)
        places: dict[tuple[MemoryKind, str | None], str] = {
            (MemoryKind.PREFERENCE, None): self.tr("My preference, in every project"),
            (MemoryKind.LESSON, None): self.tr("A lesson, in every project"),
        }
        for project in context.cached.projects:
            places[MemoryKind.PROJECT, project.id] = self.tr("A convention of {name}").format(
                name=project.name
            )
        place = (entry.kind, entry.project_id) if entry else (MemoryKind.PROJECT, context.project_filter)
        self.place = Combo(self.tr("Keep it as"), places.items(), place)
        self.role = Combo(self.tr("For the role"))
        self._offer_roles({}, entry.role if entry else None)
        self._load = context.loader(self)
        self._load(self._read_roles)
        where, self._whom = captioned(self.place), captioned(self.role)
        self.body.addWidget(self.text)
        self.body.addLayout(side_by_side(where, self._whom))
        where.setVisible(entry is None)
        if entry and entry.evidence:
            evidence = "\n".join(one[:400] for one in entry.evidence)
            self.body.addWidget(
                field(self.tr("Evidence"), Label(evidence, "muted", wrap=True, selectable=True))
            )
        self.place.currentIndexChanged.connect(self._show_role_field)
        self._show_role_field()
        if entry:
            self.ready(self.tr("Edit entry"), self.tr("Save"), self.text)
        else:
            self.ready(self.tr("Remember something"), self.tr("Remember"), self.text)

    def values(self) -> Values:
        values = {"text": self.text.text(), "role": self.role.value() if self._is_lesson() else None}
        kind, project_id = self.place.value()
        return values if self._entry else values | {"kind": kind, "project_id": project_id}

    async def save(self) -> None:
        if not self.text.text().strip():
            raise Invalid(self.tr("Write what should be remembered."))
        memory, values, changes = self.context.backend.memory, self.values(), self.changes()
        if self._entry is None:
            await memory.create(MemoryInput.parse(values))
        elif changes:
            stored = await memory.get(self._entry.id)
            if stored.text != self._entry.text:
                self._entry = stored
                raise Invalid(self.tr("This entry was changed meanwhile. Save again to replace it."))
            await memory.update(self._entry.id, MemoryChange.parse(changes))

    async def _read_roles(self) -> None:
        titles = {role.name: role.title for role in await self.context.backend.pipelines.roles()}
        self._offer_roles(titles, self.role.value())

    def _offer_roles(self, titles: dict[str, str], chosen: str | None) -> None:
        options: dict[str | None, str] = {None: self.tr("Every agent")}
        options |= {name: translated(title) for name, title in titles.items()}
        options.setdefault(chosen, chosen or "")
        self.role.set_options(options.items(), chosen)

    def _is_lesson(self) -> bool:
        return (self._entry.kind if self._entry else self.place.value()[0]) is MemoryKind.LESSON

    def _show_role_field(self) -> None:
        self._whom.setVisible(self._is_lesson())
