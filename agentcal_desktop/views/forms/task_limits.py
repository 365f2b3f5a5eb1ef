"""A task's limits and fallback, which few tasks need: as fields, in a few words, and as a form of their own."""

import math

from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QCheckBox, QWidget

from agentcal_desktop.domain.records import Task
from agentcal_desktop.services.backend.tasks import TaskInput
from agentcal_desktop.views import words
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned, side_by_side
from agentcal_desktop.views.widgets.amount import AmountInput
from agentcal_desktop.views.widgets.inputs import Combo, NumberInput
from agentcal_desktop.views.widgets.layouts import column

LONGEST_MIN = 3 * 24 * 60

_DEFAULTS: Values = {
    name: TaskInput.model_fields[name].default
    for name in (
        "fallback_agent_id",
        "max_cost_usd",
        "max_tokens",
        "timeout_seconds",
        "max_retries",
        "pinned",
    )
}


def has_limits(given: Values) -> bool:
    return any(given.get(name, default) != default for name, default in _DEFAULTS.items())


def limits_text(context: Context, task: Task) -> str:
    """Empty while every limit has its default."""
    fallback = QCoreApplication.translate("TaskLimits", "falls back to {name}")
    retries = QCoreApplication.translate("TaskLimits", "retries: {count}")
    facts = [
        words.cost_text(task.max_cost_usd) if task.max_cost_usd else "",
        words.tokens_text(task.max_tokens) if task.max_tokens else "",
        words.duration_text(task.timeout_seconds / 60) if task.timeout_seconds else "",
        retries.format(count=task.max_retries) if task.max_retries != _DEFAULTS["max_retries"] else "",
        fallback.format(name=context.feed.agent_name(task.fallback_agent_id))
        if task.fallback_agent_id
        else "",
        QCoreApplication.translate("TaskLimits", "pinned") if task.pinned else "",
    ]
    return " · ".join(filter(None, facts))


class TaskLimits(QWidget):
    def __init__(self, context: Context, given: Values) -> None:
        super().__init__()
        given = _DEFAULTS | given
        default, chosen = self.tr("Default"), given["fallback_agent_id"]
        agents = {None: self.tr("None")} | {agent.id: agent.name for agent in context.cached.agents}
        agents.setdefault(chosen, self.tr("{name} (removed)").format(name=context.feed.agent_name(chosen)))
        self.fallback = Combo(self.tr("Fallback agent"), agents.items(), chosen)
        self.fallback.setToolTip(self.tr("Takes the task while its own agent is at a usage limit."))
        self.cost = AmountInput(self.tr("Cost cap ($)"), 1e9, default, decimals=3)
        self.cost.set_amount(given["max_cost_usd"])
        self.tokens = AmountInput(self.tr("Token cap"), 1e15, default)
        self.tokens.set_amount(given["max_tokens"])
        minutes = math.ceil((given["timeout_seconds"] or 0) / 60)
        self.time_limit = NumberInput(
            self.tr("Time limit"), 0, LONGEST_MIN, minutes, self.tr(" min"), default
        )
        self.time_limit.setSingleStep(15)
        self.retries = NumberInput(self.tr("Retries"), 0, 100, given["max_retries"])
        self.pinned = QCheckBox(self.tr("Pinned: keep its log for good"))
        self.pinned.setChecked(given["pinned"])
        fields = side_by_side(
            *map(captioned, (self.fallback, self.cost, self.tokens, self.time_limit, self.retries))
        )
        self.setLayout(column(fields, self.pinned, spacing=10))

    def values(self) -> Values:
        return {
            "fallback_agent_id": self.fallback.value(),
            "max_cost_usd": self.cost.amount(),
            "max_tokens": self.tokens.amount(),
            "timeout_seconds": self.time_limit.value() * 60 or None,
            "max_retries": self.retries.value(),
            "pinned": self.pinned.isChecked(),
        }


class LimitsForm(Form):
    def __init__(self, context: Context, parent: QWidget, task: Task) -> None:
        super().__init__(context, parent, 620)
        self._task = task
        self.limits = TaskLimits(context, {name: getattr(task, name) for name in _DEFAULTS})
        self.body.addWidget(self.limits)
        self.ready(self.tr("Limits and fallback"), self.tr("Save"), self.limits.fallback)

    def values(self) -> Values:
        return self.limits.values()

    async def save(self) -> None:
        if changes := self.changes():
            await self.context.backend.tasks.update(self._task.id, TaskInput.parse(changes))
