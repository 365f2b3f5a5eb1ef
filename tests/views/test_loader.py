import asyncio
from functools import partial

import pytest
import shiboken6
from PySide6.QtCore import QObject

from agentcal_desktop.models.jobs import Jobs, Loader
from tests.support.waiting import until


class Page(QObject):
    def __init__(self):
        super().__init__()
        self.errors, self.begun, self.shown = [], [], []
        self.answer = asyncio.Event()
        self.jobs = Jobs(self.errors.append)
        self.load = Loader(self.jobs, self)

    def ask(self, value):
        self.load(partial(self._read, value))

    async def _read(self, value):
        self.begun.append(value)
        await self.answer.wait()
        if isinstance(value, Exception):
            raise value
        self.shown.append(value)


@pytest.fixture
async def page(qapp):
    return Page()


async def test_of_the_loads_that_wait_only_the_newest_runs(page):
    page.ask("first")
    await until(lambda: page.begun)
    page.ask("second")
    page.ask("third")
    page.answer.set()
    await page.jobs.settled()
    assert page.begun == page.shown == ["first", "third"]


async def test_a_load_that_fails_is_reported_and_the_next_still_runs(page):
    page.ask(error := ValueError())
    await until(lambda: page.begun)
    page.ask("next")
    page.answer.set()
    await page.jobs.settled()
    assert (page.errors, page.shown) == ([error], ["next"])


async def test_a_cancelled_load_shows_nothing_and_the_loader_goes_on(page):
    page.ask("old")
    await until(lambda: page.begun)
    page.load.cancel()
    page.ask("new")
    page.answer.set()
    await page.jobs.settled()
    assert page.shown == ["new"]


async def test_loads_end_with_their_owner(page):
    page.ask("running")
    await until(lambda: page.begun)
    page.ask("waiting")
    shiboken6.delete(page)
    page.answer.set()
    await page.jobs.settled()
    assert (page.begun, page.shown, page.errors) == (["running"], [], [])


async def test_no_load_starts_after_its_owner_is_gone(page):
    page.answer.set()
    shiboken6.delete(page)
    page.ask("late")
    await page.jobs.settled()
    assert page.begun == []


async def test_winding_up_waits_for_the_jobs_that_a_job_launches(page):
    async def second():
        await asyncio.to_thread(int)
        page.shown.append("second")

    async def first():
        page.jobs.launch(second())

    page.jobs.launch(first())
    await page.jobs.wind_up()
    assert (page.shown, bool(page.jobs)) == (["second"], False)


async def test_winding_up_leaves_no_load_behind(page, monkeypatch):
    monkeypatch.setattr("agentcal_desktop.models.jobs._SECONDS_TO_FINISH", 0)
    page.ask("running")
    await until(lambda: page.begun)
    page.ask("waiting")
    await page.jobs.wind_up()
    assert not page.jobs
