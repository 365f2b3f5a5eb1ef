"""The part of an agent's card that says who pays, how much of the plan is used, and which limits hold."""

import re
from datetime import UTC, datetime

from PySide6.QtWidgets import QProgressBar, QWidget

from agentcal_desktop.domain.accounts import UsageWindow
from agentcal_desktop.domain.records import Agent
from agentcal_desktop.views import words
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.widgets.buttons import Button
from agentcal_desktop.views.widgets.labels import ElidedLabel, IconLabel, Label
from agentcal_desktop.views.widgets.layouts import boxed, clear, column, row

_NEARLY_FULL = 90


class LimitNotice(QWidget):
    def __init__(self, context: Context, agent_id: str) -> None:
        super().__init__()
        self._text = Label(role="warning", wrap=True)
        try_now = Button(self.tr("Try now"))
        try_now.setToolTip(self.tr("Let its tasks try before the reset"))
        try_now.clicked.connect(lambda: context.launch(context.backend.agents.try_now(agent_id)))
        line = row(self._text, try_now)
        line.setStretch(0, 1)
        self.setLayout(line)

    def show_agent(self, agent: Agent) -> None:
        now, lines = datetime.now(UTC), []
        by_model = [limit for limit in agent.limited_models if limit.until > now]
        # A limit is stored under each name that leads to its model. The first name is the most readable.
        named = {limit.until: limit.model for limit in reversed(by_model) if limit.model}
        if (until := agent.limited_until) and until > now and until not in named:
            text = self.tr("Usage limit reached. It goes on by itself after the reset: {time}.")
            lines.append(text.format(time=words.moment_text(until)))
        text = self.tr("Usage limit reached for {model}. Work on that model goes on after the reset: {time}.")
        lines += [text.format(model=model, time=words.moment_text(end)) for end, model in named.items()]
        self._text.setText("\n".join(lines))
        self.setVisible(bool(lines))


class Account(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._icon, self._payer = IconLabel(context.theme, "wallet", size=14), Label(role="muted", wrap=True)
        payer = row(self._icon, self._payer, spacing=6)
        payer.setStretch(1, 1)
        self._payer_line, self._meters = boxed(payer), column(spacing=8)
        self._shown: object = None
        self.setLayout(column(self._payer_line, self._meters, spacing=10))

    def show_agent(self, agent: Agent) -> None:
        now = datetime.now(UTC)
        windows = [one for one in agent.usage_windows if not one.resets_at or one.resets_at > now]
        payer = self._who_pays(agent)
        if (shown := (payer, windows, now.astimezone().date())) == self._shown:
            return
        self._shown = shown
        pays = agent.billing != "subscription" or agent.allow_extra_usage
        self._icon.set_icon(*(("coins", "queued") if pays else ("wallet", "muted")))
        self._payer.setText(payer)
        self._payer_line.setVisible(bool(payer))
        clear(self._meters)
        for window in windows:
            self._meters.addWidget(self._meter(window))
        self.setVisible(bool(payer or windows))

    def _who_pays(self, agent: Agent) -> str:
        if agent.billing == "subscription" and agent.allow_extra_usage:
            return self.tr("Billed to your subscription, then to extra usage")
        if agent.billing == "subscription":
            return self.tr("Billed to your subscription, with no extra usage")
        if agent.billing == "api_key" and agent.key_is_inherited:
            return self.tr("Billed to an API key from your environment")
        if agent.billing == "api_key":
            return self.tr("Billed to an API key")
        return self.tr("May be billed to an API key from your environment") if agent.key_is_inherited else ""

    def _meter(self, window: UsageWindow) -> QWidget:
        name = self._window_name(window.name)
        used = self.tr("{percent}% used").format(percent=window.used_percent)
        if window.resets_at:
            used = self.tr("{used} · resets {time}").format(
                used=used, time=words.moment_text(window.resets_at)
            )
        bar = QProgressBar(textVisible=False, value=window.used_percent)
        bar.setAccessibleName(name)
        bar.setProperty("nearly_full", window.used_percent >= _NEARLY_FULL)
        captions = row(ElidedLabel(name, "small"), Label(used, "small"))
        captions.setStretch(0, 1)
        return boxed(column(captions, bar, spacing=3))

    def _window_name(self, name: str) -> str:
        if not (parts := re.fullmatch(r"(five_hour|seven_day|(\d+)_minute|primary|secondary)_?(.*)", name)):
            return name
        lengths = {"five_hour": self.tr("5 hours"), "seven_day": self.tr("Week")}
        length = words.duration_text(int(parts[2])) if parts[2] else lengths.get(parts[1], self.tr("Plan"))
        return " · ".join(filter(None, [length, parts[3].replace("_", " ")]))
