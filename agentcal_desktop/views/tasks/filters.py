"""The search field and the filters above the table."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from agentcal_desktop.domain.landing import UNDECIDED, Landing
from agentcal_desktop.domain.states import ACTIVE, Status
from agentcal_desktop.models.task_table import TaskTableModel
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.task_state import landing_name, status_name
from agentcal_desktop.views.widgets.inputs import Combo, SearchInput
from agentcal_desktop.views.widgets.labels import restyle
from agentcal_desktop.views.widgets.layouts import STRETCH, row

_UNARCHIVED = tuple(status for status in Status if status is not Status.ARCHIVED)
_ONE_ROW_FROM = 540


class Filters(QWidget):
    def __init__(self, context: Context, model: TaskTableModel) -> None:
        super().__init__()
        self._context, self._model = context, model
        self.search = SearchInput(context.theme, self.tr("Search tasks"))
        self.status = Combo(
            self.tr("Status"),
            [
                (_UNARCHIVED, self.tr("Not archived")),
                (tuple(sorted(ACTIVE)), self.tr("Unfinished")),
                *(((status,), status_name(status)) for status in Status),
                ((), self.tr("Everything")),
            ],
        )
        self.landing = Combo(
            self.tr("Result"),
            [
                ((), self.tr("Any result")),
                (tuple(sorted(UNDECIDED)), self.tr("Awaits a merge")),
                *(((landing,), landing_name(landing)) for landing in Landing),
            ],
        )
        self.agent, self.project = Combo(self.tr("Agent")), Combo(self.tr("Project"))
        self._listed: dict[Combo, list[tuple[str | None, str]]] = {}
        self._combos = (self.status, self.landing, self.agent, self.project)
        layout = row(*self._combos, STRETCH)
        self._parts = row(self.search, layout)
        self.setLayout(self._parts)
        self._arrange(is_wide=True)
        self._pause = QTimer(self, singleShot=True, interval=150)
        self._pause.timeout.connect(self._apply)
        self.search.textChanged.connect(lambda: self._pause.start())
        for combo in self._combos:  # in a narrow window they give way
            combo.setMinimumWidth(48)
            combo.setMaximumWidth(140)
            layout.setStretchFactor(combo, 100)
        for combo in (self.status, self.landing, self.agent):
            combo.activated.connect(self._apply)
        self.project.activated.connect(lambda: context.filter_by_project(self.project.value()))
        context.project_filter_changed.connect(self._apply)
        context.feed.agents_changed.connect(self._list)
        context.feed.projects_changed.connect(self._list)
        self._list()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(is_wide=self.width() >= _ONE_ROW_FROM)

    def _arrange(self, *, is_wide: bool) -> None:
        """On a narrow page the filters go under the search."""
        direction = QBoxLayout.Direction
        self._parts.setDirection(direction.LeftToRight if is_wide else direction.TopToBottom)
        self._parts.setStretch(0, 1 if is_wide else 0)
        self._parts.setStretch(1, len(self._combos) if is_wide else 0)

    @property
    def narrow_down(self) -> bool:
        query = self._model.query
        return bool(query.q or query.landing or query.agent_id or query.project_id) or query.status not in (
            _UNARCHIVED,
            (),
        )

    def show_all(self, *, archived: bool = False) -> None:
        self.search.clear()
        self.status.set_value(() if archived else _UNARCHIVED)
        self.landing.set_value(())
        self.agent.set_value(None)
        self._context.filter_by_project(None)
        self._apply()

    def _list(self) -> None:
        cached = self._context.cached
        for combo, everything, names in (
            (self.agent, self.tr("All agents"), [(each.id, each.name) for each in cached.agents]),
            (self.project, self.tr("All projects"), [(each.id, each.name) for each in cached.projects]),
        ):
            options: list[tuple[str | None, str]] = [(None, everything), *names]
            if options != self._listed.get(combo):
                self._listed[combo] = options
                combo.set_options(options, combo.value())
        self._apply()

    def _apply(self) -> None:
        self.project.set_value(self._context.project_filter)
        for combo in self._combos:
            restyle(combo, "filtering", combo.currentIndex() > 0)
        self._model.ask(
            q=self.search.text().strip()[:1000] or None,
            status=self.status.value(),
            landing=self.landing.value(),
            agent_id=self.agent.value(),
            project_id=self._context.project_filter,
        )
