"""Who competes at a task: a line for each attempt, with its agent and, if not the agent's own, its model."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle, islice

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from agentcal_desktop.domain.contests import FEWEST_COMPETITORS, MOST_COMPETITORS, competitor
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.inputs import Combo, LineInput
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import STRETCH, column, row

Entry = str | dict[str, str]

_COLUMNS = 2


def agent_names(context: Context, chosen: str | None) -> dict[str | None, str]:
    """The agents to choose from, by id. `chosen` is among them even if it was removed."""
    names: dict[str | None, str] = {agent.id: agent.name for agent in context.cached.agents}
    if chosen:
        names.setdefault(chosen, context.feed.agent_name(chosen))
    return names


class CompetitorLine(QWidget):
    def __init__(self, context: Context, entry: Entry) -> None:
        super().__init__()
        self._context = context
        agent_id, model = competitor(entry)
        self.agent = Combo("", agent_names(context, agent_id).items(), agent_id)
        self.model = LineInput("", text=model or "")
        self.remove = IconButton(context.theme, "x", "", size=24)
        self.setLayout(layout := row(self.agent, self.model, self.remove, spacing=4))
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        self.agent.currentIndexChanged.connect(self._name_usual_model)
        self._name_usual_model()

    def value(self) -> Entry:
        model = self.model.text().strip()
        return {"agent_id": self.agent.value(), "model": model} if model else str(self.agent.value())

    def set_number(self, number: int) -> None:
        self.agent.setAccessibleName(self.tr("Agent of attempt {number}").format(number=number))
        self.model.setAccessibleName(self.tr("Model of attempt {number}").format(number=number))
        self.remove.set_icon("x", self.tr("Remove attempt {number}").format(number=number))

    def _name_usual_model(self) -> None:
        agent = self._context.cached.agent(self.agent.value())
        self.model.setPlaceholderText((agent and agent.model) or self.tr("Usual model"))


class CompetitorList(QWidget):
    changed = Signal()  # a line was added or removed

    def __init__(self, context: Context, entries: Sequence[Entry] | None) -> None:
        super().__init__()
        self._context = context
        self.lines: list[CompetitorLine] = []
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(12)
        self._grid.setVerticalSpacing(4)
        for place in range(_COLUMNS):
            self._grid.setColumnStretch(place, 1)
        self.add = Button(self.tr("Add an attempt"), "ghost", icon="plus", theme=context.theme)
        self._hint = Label(role="small")
        top = row(Label(self.tr("Attempts"), "section"), self._hint, STRETCH, self.add)
        self.setLayout(column(top, self._grid, spacing=2))
        self.add.clicked.connect(self._add_another)
        for entry in entries or islice(
            cycle(agent.id for agent in context.cached.agents), FEWEST_COMPETITORS
        ):
            self._append(entry)
        self._arrange()

    def value(self) -> list[Entry]:
        return [line.value() for line in self.lines]

    def _append(self, entry: Entry) -> None:
        self.lines.append(line := CompetitorLine(self._context, entry))
        line.remove.clicked.connect(partial(self._remove, line))

    def _add_another(self) -> None:
        """Offers the agent that has the fewest attempts so far."""
        entered = [line.agent.value() for line in self.lines]
        self._append(min((agent.id for agent in self._context.cached.agents), key=entered.count))
        self._arrange()
        self.lines[-1].agent.setFocus()

    def _remove(self, line: CompetitorLine) -> None:
        self.lines.remove(line)
        self._grid.removeWidget(line)
        self.lines[-1].agent.setFocus()
        line.hide()
        line.deleteLater()
        self._arrange()

    def _arrange(self) -> None:
        for place, line in enumerate(self.lines):
            self._grid.removeWidget(line)
            self._grid.addWidget(line, *divmod(place, _COLUMNS))
            line.show()
            line.set_number(place + 1)
            line.remove.setVisible(len(self.lines) > FEWEST_COMPETITORS)
        has_agents = bool(self._context.cached.agents)
        self._hint.setText(self.tr("You pick one of them.") if has_agents else self.tr("Add an agent first."))
        self.add.setEnabled(has_agents and len(self.lines) < MOST_COMPETITORS)
        if self.isVisible():
            tab_as_laid_out(self.window())
        self.changed.emit()
