"""Showing whether an agent can work, and checking an offline agent again."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.states import AgentStatus
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.widgets.buttons import Button

AGENT_TONES = {AgentStatus.IDLE: None, AgentStatus.BUSY: "running", AgentStatus.OFFLINE: "failed"}


class CheckAgain(Button):
    """Checks an offline agent again, and shows the result in a toast."""

    def __init__(self, context: Context, agent_id: str) -> None:
        super().__init__("", "ghost")
        self.setObjectName("check-again")
        self.setText(self.tr("Check again"))
        self.clicked.connect(lambda: check_agent(context, agent_id))


def check_agent(context: Context, agent_id: str) -> None:
    async def check() -> None:
        agent = await context.backend.agents.check(agent_id)
        if agent.status is AgentStatus.OFFLINE:
            words = QCoreApplication.translate("Agents", "{name} is still offline. {problem}")
            context.error_raised.emit(words.format(name=agent.name, problem=translated(agent.problem)))
        else:
            context.toast(QCoreApplication.translate("Agents", "{name} is ready").format(name=agent.name))

    context.launch(check())
