"""What befalls a login befalls every agent that uses it: a usage limit, or a refusal."""

import re
from datetime import datetime

from agentcal_desktop.domain.states import ItemKind
from agentcal_desktop.services.agent_health import KNOWN_CLIS, RECHECK_AFTER_REFUSED_LOGIN
from agentcal_desktop.services.agents import Agents, announce, present_agents
from agentcal_desktop.services.inbox import Inbox, close_item, open_item, open_rows
from agentcal_desktop.store.tables import AgentRow, InboxRow
from agentcal_desktop.store.transaction import Transaction

_CHOOSES_LOGIN = re.compile(r"^(HOME|CODEX_HOME|CLAUDE_CONFIG_DIR)$|API_KEY|AUTH_TOKEN|BASE_URL")
_TRY_AGAIN, _DISMISS = "retry", "dismiss"


class Logins:
    def __init__(self, agents: Agents, inbox: Inbox) -> None:
        self._agents = agents
        inbox.handlers[ItemKind.NOTICE] = self._answered

    def limit(self, transaction: Transaction, agent: AgentRow, until: datetime) -> None:
        for sharer in self._sharers(transaction, agent):
            sharer.limited_until = until
            announce(transaction, sharer)

    def refuse(self, transaction: Transaction, agent: AgentRow, problem: str) -> None:
        sharers = self._sharers(transaction, agent)
        for sharer in sharers:
            self._agents.health.take_offline(transaction, sharer, problem, RECHECK_AFTER_REFUSED_LOGIN)
        if not _notices(transaction, agent):
            text = f"{agent.name} is offline, and its tasks wait. {problem}"
            data = {"agent_ids": [sharer.id for sharer in sharers]}
            open_item(
                transaction,
                InboxRow(kind=ItemKind.NOTICE, text=text, options=[_TRY_AGAIN, _DISMISS], data=data),
            )

    def works(self, transaction: Transaction, agent: AgentRow) -> None:
        for notice in _notices(transaction, agent):
            close_item(transaction, notice)

    def _sharers(self, transaction: Transaction, agent: AgentRow) -> list[AgentRow]:
        def login(row: AgentRow) -> object:
            variables = self._agents.environment_of(row).items()
            return row.type, {name: value for name, value in variables if _CHOOSES_LOGIN.search(name)}

        others = present_agents(transaction.session) if agent.type in KNOWN_CLIS else []
        return [agent, *(other for other in others if other.id != agent.id and login(other) == login(agent))]

    def _answered(self, transaction: Transaction, item: InboxRow) -> None:
        if item.answer == _TRY_AGAIN:
            for agent_id in item.data.get("agent_ids", ()):
                self._agents.health.check_soon(agent_id)


def _notices(transaction: Transaction, agent: AgentRow) -> list[InboxRow]:
    notices = open_rows(transaction.session, None, ItemKind.NOTICE)
    return [notice for notice in notices if agent.id in notice.data.get("agent_ids", ())]
