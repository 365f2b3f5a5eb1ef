"""Registers the agent CLIs on the user's PATH, each only once, so that a removed agent stays removed."""

import shutil

from sqlmodel import select

from agentcal_desktop.domain.records import ENGINE
from agentcal_desktop.services.agents.health import KNOWN_CLIS
from agentcal_desktop.services.agents.service import Agents
from agentcal_desktop.services.support.inputs import AgentInput
from agentcal_desktop.store.database import Store
from agentcal_desktop.store.tables import AgentRow


def register_found_clis(store: Store, agents: Agents, environment: dict[str, str]) -> None:
    with store.read() as session:
        ever_registered = set(session.exec(select(AgentRow.type)))
    for agent_type, (name, _) in KNOWN_CLIS.items():
        if agent_type not in ever_registered and shutil.which(agent_type, path=environment["PATH"]):
            agents.create(AgentInput.parse({"name": name, "type": agent_type}), ENGINE)
