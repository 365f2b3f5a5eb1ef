"""The form for a new entry, and for editing one."""

from PySide6.QtWidgets import QWidget

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.memory import MemoryEntry, MemoryKind
from agentcal_desktop.services.features.memory.inputs import MemoryChange, MemoryInput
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
        for project in context.engine.projects.all():
            places[MemoryKind.PROJECT, project.id] = self.tr("A convention of {name}").format(
                name=project.name
            )
        place = (entry.kind, entry.project_id) if entry else (MemoryKind.PROJECT, context.project_filter)
        self.place = Combo(self.tr("Keep it as"), places.items(), place)
        roles: dict[str | None, str] = {None: self.tr("Every agent")}
        roles |= {
            role.name: translated(role.title) for role in context.engine.pipelines.role_library.entries()
        }
        if entry and entry.role:
            roles.setdefault(entry.role, entry.role)
        self.role = Combo(self.tr("For the role"), roles.items(), entry.role if entry else None)

        where, self._whom = captioned(self.place), captioned(self.role)
        self.body.addWidget(self.text)
        self.body.addLayout(side_by_side(where, self._whom))
        where.setVisible(entry is None)
        if entry and entry.evidence:
            evidence = "\n".join(one[:400] for one in entry.evidence)
            self.body.addWidget(
                field(self.tr("Evidence"), Label(evidence, "muted", wrap=True, selectable=True))
            )
        self.place.currentIndexChanged.connect(self._offer_role)
        self._offer_role()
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
        memory = self.context.engine.memory
        if self._entry is None:
            memory.create(MemoryInput.parse(self.values()))
        elif changes := self.changes():
            if memory.get(self._entry.id).text != self._entry.text:
                self._entry = memory.get(self._entry.id)
                raise Invalid(self.tr("This entry was changed meanwhile. Save again to replace it."))
            memory.update(self._entry.id, MemoryChange.parse(changes))

    def _is_lesson(self) -> bool:
        return (self._entry.kind if self._entry else self.place.value()[0]) is MemoryKind.LESSON

    def _offer_role(self) -> None:
        self._whom.setVisible(self._is_lesson())
