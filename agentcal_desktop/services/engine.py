"""The services of one home, wired together."""

from collections.abc import Callable

from agentcal_desktop.domain.records import Event
from agentcal_desktop.home import Home
from agentcal_desktop.services import environment
from agentcal_desktop.services.agents import Agents
from agentcal_desktop.services.background import Background
from agentcal_desktop.services.discovery import register_found_clis
from agentcal_desktop.services.inbox import Inbox
from agentcal_desktop.services.launches import Launches
from agentcal_desktop.services.lifecycle import Lifecycle
from agentcal_desktop.services.listeners import Listeners
from agentcal_desktop.services.logs import Logs
from agentcal_desktop.services.projects import Projects
from agentcal_desktop.services.scheduler import Scheduler
from agentcal_desktop.services.secrets import Secrets
from agentcal_desktop.services.settings import Settings
from agentcal_desktop.services.stats import Stats
from agentcal_desktop.services.system import System
from agentcal_desktop.services.tasks import Tasks
from agentcal_desktop.services.workspaces import Workspaces
from agentcal_desktop.services.worktrees import Worktrees
from agentcal_desktop.store.database import Store


class Engine:
    """Can be read and written at once. Nothing runs until `start`, which only the holder of the home may call."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.store = store = Store(home)
        self.environment = environment.inherited()
        self.background = Background()
        self.secrets = Secrets(home)
        self.settings = Settings(store)
        self.logs = Logs(home)
        self.inbox = Inbox(store)
        self.projects = Projects(store, self.environment)
        self.agents = Agents(store, self.secrets, self.environment, self.background)
        self.workspaces = Workspaces(store, home, self.projects, Worktrees(self.environment), self.logs)
        launches = Launches(store, home, self.settings, self.agents, self.workspaces, self.environment)
        self._lifecycle = Lifecycle(
            store, self.settings, self.logs, self.workspaces, launches, self.agents.health, self.background
        )
        self.scheduler = Scheduler(store, self.settings, self._lifecycle.memory_of)
        self.tasks = Tasks(store, home, self.scheduler, self._lifecycle, self.workspaces)
        self.system = System(store, self.settings)
        self.stats = Stats(store)
        self._subscribers: Listeners[[list[Event]]] = Listeners()
        store.listeners.append(self._subscribers)

    def subscribe(self, callback: Callable[[list[Event]], object]) -> Callable[[], None]:
        """The callback hears each commit's events. Gives the function that unsubscribes it."""
        return self._subscribers.add(callback)

    def subscribe_problems(self, callback: Callable[[str], object]) -> Callable[[], None]:
        return self.background.problems.add(callback)

    async def start(self) -> None:
        self.store.follow_zone()
        if environment.discovery_allowed() and not self.home.is_demo:
            await environment.add_login_path(self.environment)
            register_found_clis(self.store, self.agents, self.environment)
        self.agents.health.start()
        self._lifecycle.start()
        self.scheduler.start(self.background)

    async def stop(self) -> None:
        """Runs go on, and the next start adopts them."""
        self.scheduler.stop()
        await self.background.stop()
        self.store.close()
