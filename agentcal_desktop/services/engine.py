"""The services of one home, wired together."""

import asyncio
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from agentcal_desktop.domain.records import Event
from agentcal_desktop.home import Home
from agentcal_desktop.services import environment
from agentcal_desktop.services.agents import Agents
from agentcal_desktop.services.background import Background
from agentcal_desktop.services.budgets import Budgets
from agentcal_desktop.services.checks.service import Checks
from agentcal_desktop.services.closing_questions import hold_closing_questions
from agentcal_desktop.services.courses import Courses
from agentcal_desktop.services.delivery.marks import track_landing
from agentcal_desktop.services.discovery import register_found_clis
from agentcal_desktop.services.endings import Endings
from agentcal_desktop.services.feature import Feature, OnFirstUse
from agentcal_desktop.services.follower import Follower
from agentcal_desktop.services.inbox import Inbox
from agentcal_desktop.services.launches import Launches
from agentcal_desktop.services.lifecycle import Lifecycle
from agentcal_desktop.services.listeners import Listeners
from agentcal_desktop.services.logins import Logins
from agentcal_desktop.services.logs import Logs
from agentcal_desktop.services.moves import forget_lifted_holds
from agentcal_desktop.services.phases import Phases
from agentcal_desktop.services.projects import Projects
from agentcal_desktop.services.reviews import Reviews
from agentcal_desktop.services.sandbox.asking import apply_answers
from agentcal_desktop.services.sandbox.service import Sandboxes
from agentcal_desktop.services.scheduler import Scheduler
from agentcal_desktop.services.secrets import Secrets
from agentcal_desktop.services.settings import Settings
from agentcal_desktop.services.signals import Signals
from agentcal_desktop.services.stats import Stats
from agentcal_desktop.services.system import System
from agentcal_desktop.services.tasks import Tasks
from agentcal_desktop.services.watching import Watcher
from agentcal_desktop.services.workspaces import Workspaces
from agentcal_desktop.services.worktrees import Worktrees
from agentcal_desktop.store.database import Store

if TYPE_CHECKING:
    from agentcal_desktop.services.awake.service import Awake
    from agentcal_desktop.services.delivery.discards import Discards
    from agentcal_desktop.services.delivery.service import Changes
    from agentcal_desktop.services.memory.service import Memories
    from agentcal_desktop.services.merge_queue.service import MergeQueues
    from agentcal_desktop.services.notify.service import Notifications
    from agentcal_desktop.services.pipelines.service import Pipelines
    from agentcal_desktop.services.pull_requests.service import PullRequests
    from agentcal_desktop.services.sandbox.tryouts import Tryouts
    from agentcal_desktop.services.schedules.service import Schedules
    from agentcal_desktop.services.skills.service import Skills
    from agentcal_desktop.services.sources.service import Sources
    from agentcal_desktop.services.swarm.service import Swarms
    from agentcal_desktop.services.upkeep.service import Upkeep


class Engine:
    """Can be read and written at once. Nothing runs until `start`, which only the holder of the home may call."""

    swarms: OnFirstUse["Swarms"] = OnFirstUse("swarm.service:Swarms")
    schedules: OnFirstUse["Schedules"] = OnFirstUse("schedules.service:Schedules")
    notifications: OnFirstUse["Notifications"] = OnFirstUse("notify.service:Notifications")
    awake: OnFirstUse["Awake"] = OnFirstUse("awake.service:Awake")
    changes: OnFirstUse["Changes"] = OnFirstUse("delivery.service:Changes")
    discards: OnFirstUse["Discards"] = OnFirstUse("delivery.discards:Discards")
    merge_queue: OnFirstUse["MergeQueues"] = OnFirstUse("merge_queue.service:MergeQueues")
    pull_requests: OnFirstUse["PullRequests"] = OnFirstUse("pull_requests.service:PullRequests")
    upkeep: OnFirstUse["Upkeep"] = OnFirstUse("upkeep.service:Upkeep")
    pipelines: OnFirstUse["Pipelines"] = OnFirstUse("pipelines.service:Pipelines")
    sources: OnFirstUse["Sources"] = OnFirstUse("sources.service:Sources")
    memory: OnFirstUse["Memories"] = OnFirstUse("memory.service:Memories")
    skills: OnFirstUse["Skills"] = OnFirstUse("skills.service:Skills")
    tryouts: OnFirstUse["Tryouts"] = OnFirstUse("sandbox.tryouts:Tryouts")

    def __init__(self, home: Home, *, as_guest: bool = False) -> None:
        self.home = home
        self.store = store = Store(home, as_guest=as_guest)
        self.environment = environment.inherited()
        self.background = Background()
        self.secrets = Secrets(home)
        self.settings = Settings(store)
        self.logs = Logs(home)
        self.inbox = Inbox(store, self.settings)
        self.projects = Projects(store, self.environment)
        self.agents = Agents(store, self.secrets, self.environment, self.background)
        self.budgets = Budgets(store, self.settings, self.inbox)
        self.courses = Courses(store)
        self.signals = Signals()
        self.sandboxes = Sandboxes(store, home, self.environment)
        store.before_task_events.append(apply_answers)
        self.checks = Checks(store, home, self.sandboxes, self.environment)
        worktrees = Worktrees(self.environment, self.sandboxes)
        self.workspaces = Workspaces(store, home, self.projects, worktrees, self.logs)
        self.launches = Launches(
            store,
            home,
            self.settings,
            self.agents,
            self.workspaces,
            self.courses,
            self.checks,
            self.sandboxes,
            self.environment,
        )
        self.phases = Phases(
            store,
            self.logs,
            self.workspaces,
            self.courses,
            self.budgets,
            self.inbox,
            self.checks,
            self.sandboxes,
        )
        self.reviews = Reviews(store, self.projects, self.phases, self.courses, self.launches, self.inbox)
        endings = Endings(
            self.settings, self.agents.health, Logins(self.agents, self.inbox), self.budgets, self.checks
        )
        hold_closing_questions(self.phases, self.inbox)
        follow = partial(
            Follower, store, self.logs, self.launches, self.signals, endings, Watcher(step_ms=10)
        )
        self._lifecycle = Lifecycle(
            store, self.logs, self.workspaces, self.phases, endings, follow, self.background
        )
        self.scheduler = Scheduler(store, self.settings, self.budgets, self._lifecycle.memory_of)
        self.tasks = Tasks(store, home, self.scheduler, self._lifecycle, self.workspaces)
        self.system = System(store, self.settings)
        self.stats = Stats(store)
        self._subscribers: Listeners[[list[Event]]] = Listeners()
        store.listeners.append(self._subscribers)

        self.scheduler.coming_jobs = lambda now: self.schedules.coming_jobs(now)
        store.before_write = lambda: self.features
        self._started = False

    @cached_property
    def features(self) -> list[Feature]:
        """All of them, hooked in. The window paints before this, but nothing is written or answered."""
        features = [
            getattr(self, name) for name, part in vars(Engine).items() if isinstance(part, OnFirstUse)
        ]
        last = [track_landing, forget_lifted_holds, self.scheduler.say_why_they_wait]
        self.store.before_task_events += last  # when nothing more changes
        return features

    def subscribe(self, callback: Callable[[list[Event]], object]) -> Callable[[], None]:
        """The callback hears each commit's events. Gives the function that unsubscribes it."""
        return self._subscribers.add(callback)

    def subscribe_problems(self, callback: Callable[[str], object]) -> Callable[[], None]:
        return self.background.problems.add(callback)

    async def start(self) -> None:
        if self._started:
            return
        self._started = True
        self.store.follow_zone()
        if environment.discovery_allowed() and not self.home.is_demo:
            await environment.add_login_environment(self.environment)
            register_found_clis(self.store, self.agents, self.environment)
        self.background.repeat("Proving the sandbox", self.sandboxes.prove, asyncio.Event())
        self.agents.health.start()
        self._lifecycle.start()
        self.inbox.start(self.background)
        for feature in self.features:
            feature.start()
        self.scheduler.start(self.background)

    async def stop(self) -> None:
        """Runs go on, and the next start adopts them."""
        self.scheduler.stop()
        await self.background.stop()
        self.store.close()
