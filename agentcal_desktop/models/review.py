"""The Review page's results. While the page is open they keep their places, decided or not."""

from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from agentcal_desktop.domain.diffs import Diff
from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.domain.records import Task
from agentcal_desktop.domain.review_list import Extent, Result, awaits_decision
from agentcal_desktop.domain.states import ACTIVE, Status
from agentcal_desktop.models.jobs import Jobs, Loader
from agentcal_desktop.services.backend.backend import Backend


def keeping_places(before: list[str], results: list[Result]) -> list[Result]:
    """Orders the results as the ids in `before`. A new result comes last in its project."""
    place = {task_id: number for number, task_id in enumerate(before)}
    in_place = sorted(results, key=lambda result: place.get(result.task.id, len(place)))
    projects = {one: n for n, one in enumerate(dict.fromkeys(result.task.project_id for result in in_place))}
    return sorted(in_place, key=lambda result: projects[result.task.project_id])


def _version(task: Task) -> tuple[object, ...]:
    return task.head_commit, task.completed_at, task.checks_passed


class ReviewModel(QObject):
    changed = Signal()
    sizes_changed = Signal()

    def __init__(self, backend: Backend, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._backend = backend
        self.results: list[Result] = []
        self.older = 0
        self._by_id: dict[str, Result] = {}
        self._project_id: str | None = None
        self._wanted: set[str] = set()  # to be listed at the next reading
        self._is_starting_over = False
        self._extents: dict[str, Extent] = {}
        self._measured: dict[str, tuple[object, ...]] = {}  # the version of each task at its last measuring
        self._in_view: list[str] = []
        self._load, self._load_size = Loader(jobs, self), Loader(jobs, self)

    def get(self, task_id: str | None) -> Result | None:
        return self._by_id.get(task_id or "")

    def extent(self, task_id: str) -> Extent | None:
        return self._extents.get(task_id)

    def note_diff(self, task_id: str, diff: Diff) -> None:
        known = self.extent(task_id)
        extent = replace(Extent.of(task_id, diff), overlap=known.overlap if known else None)
        if task_id in diff.commits and extent != known:
            self._extents[task_id] = extent
            self.sizes_changed.emit()

    def measure_again(self, task_id: str | None = None) -> None:
        """Of one result or of all. No event tells when the person commits to a branch."""
        self._measured = {key: one for key, one in self._measured.items() if task_id not in (None, key)}
        self.measure(self._in_view)

    def start_over(self, project_id: str | None) -> None:
        """Drops what has been decided, and restores the landing order. Work that was sent back stays listed."""
        self._project_id, self._is_starting_over = project_id, True
        self._measured.clear()
        self._load.cancel()
        self.refresh()

    def include(self, task_id: str) -> None:
        self._wanted.add(task_id)
        self.refresh()

    def refresh(self) -> None:
        self._load(self._read)

    def measure(self, task_ids: list[str]) -> None:
        """Reads the sizes of these results, one at a time: each takes a merge in git."""
        self._in_view = task_ids
        if self._unmeasured():
            self._load_size(self._read_size)

    async def _read(self) -> None:
        before, wanted = list(self._by_id), set(self._wanted)
        listed = await self._backend.review.results(self._project_id, [*before, *wanted])
        self._wanted -= wanted
        results = listed.results
        if self._is_starting_over:
            results = [one for one in results if one.task.id in wanted or _is_open(one)]
            before, self._is_starting_over = [], False
        self.results, self.older = keeping_places(before, results), listed.older
        self._by_id = {result.task.id: result for result in self.results}
        self._extents = {key: one for key, one in self._extents.items() if key in self._by_id}
        self.changed.emit()

    def _unmeasured(self) -> Task | None:
        for result in filter(None, map(self.get, self._in_view)):
            task = result.task
            if task.landing and self._measured.get(task.id) != _version(task):
                return task
        return None

    async def _read_size(self) -> None:
        if task := self._unmeasured():
            self._measured[task.id] = _version(task)
            with suppress(Refusal):  # the row's state says what is wrong with the branch
                self._extents[task.id] = await self._backend.review.extent(task.id)
            self.sizes_changed.emit()
            self.measure(self._in_view)


def _is_open(result: Result) -> bool:
    task = result.task
    is_back_at_work = task.status in ACTIVE or (task.status is Status.FAILED and task.landing is None)
    return awaits_decision(task) or is_back_at_work or result.is_queued
