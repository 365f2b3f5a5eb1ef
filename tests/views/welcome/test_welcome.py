import pytest

from agentcal_desktop.services.support.inputs import AgentInput, TaskInput
from agentcal_desktop.views.calendar.page import CalendarPage
from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.shell.window import MainWindow
from agentcal_desktop.views.task_form.form import TaskForm
from agentcal_desktop.views.welcome.page import WelcomePage
from tests.support.agents import scripted_agent
from tests.support.qt import button, click, shown, submit, texts, type_into
from tests.support.waiting import until


@pytest.fixture
async def launch(idle_context):
    windows = []

    async def launch(open_demo=lambda: None):
        windows.append(window := MainWindow(idle_context.theme, idle_context.prefs))
        window.attach(idle_context)
        window.show_first_page(open_demo)
        window.show()
        await idle_context.settled()
        return window

    yield launch
    for window in windows:
        window.dispose()


async def test_the_steps_lead_to_the_first_task(launch, idle_engine, repo):
    window = await launch()
    page = window.page
    click(page.project.button)
    form = await shown(window, ProjectForm)
    type_into(form.path, str(repo))
    await submit(form)
    scripted_agent(idle_engine)
    assert (page.project.done, page.agent.done) == (True, True)
    click(page.task.button)
    form = await shown(window, TaskForm)
    type_into(form.title, "First")
    await submit(form)
    assert isinstance(window.page, CalendarPage)


async def test_an_offline_agent_is_listed_with_its_fix(launch, idle_engine, tmp_path):
    page = (await launch()).page
    given = {"name": "Codex", "type": "codex", "command": [str(tmp_path / "absent")]}
    agent = idle_engine.agents.create(AgentInput.parse(given))
    await until(lambda: agent.problem in texts(page))
    assert not page.agent.done


async def test_skipping_is_remembered(launch):
    window = await launch()
    assert isinstance(window.page, WelcomePage)
    click(button(window, "Skip"))
    assert isinstance(window.page, CalendarPage)
    assert isinstance((await launch()).page, CalendarPage)


async def test_a_home_with_a_task_opens_on_the_calendar(launch, idle_engine):
    idle_engine.tasks.create(TaskInput.parse({"title": "T"}))
    assert isinstance((await launch()).page, CalendarPage)


async def test_the_demo_is_offered(launch):
    opened = []
    click(button((await launch(lambda: opened.append(True))), "Open the demo"))
    assert opened == [True]
