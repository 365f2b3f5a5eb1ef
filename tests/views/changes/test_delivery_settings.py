import shlex

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLineEdit

from agentcal_desktop.views.projects.form import ProjectForm
from agentcal_desktop.views.settings.git_hosts import GitHosts, HostForm
from agentcal_desktop.views.settings.nights import AmountRow
from agentcal_desktop.views.settings.storage import Storage
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import add_project, scripted_agent
from tests.support.github import TOKEN
from tests.support.pages import showing
from tests.support.qt import button, choose, click, press, shown, submit, texts, type_into, visible
from tests.support.waiting import until


async def test_the_project_form_starts_with_one_field_and_saves_every_option(idle_window, idle_engine, repo):
    judge = scripted_agent(idle_engine, name="Judge")
    click(button(idle_window, "Add a project"))
    form = await shown(idle_window, ProjectForm)
    assert visible(form, QLineEdit) == [form.path]
    type_into(form.path, str(repo))
    click(button(form, "More options"))
    type_into(form.commands.rows["check"].input, "make test")
    form.tabs.setCurrentIndex(3)
    choose(form.reviewers[1], "Judge")
    press(form.max_rounds, Qt.Key.Key_Up)
    press(form.tabs, Qt.Key.Key_Right)
    assert not form.delivery.remote.isVisible()
    for name in ("A pull request", "Squash"):
        click(button(form, name))
    for box in (form.delivery.auto_merge, form.delivery.wait_for_merge):
        press(box, Qt.Key.Key_Space)
    type_into(form.delivery.remote, "--bad")
    await submit(form)
    assert "remote" in form.error.text() and form.height() <= 640
    type_into(form.delivery.remote, "upstream")
    values = form.values()
    await submit(form)

    [project] = idle_engine.projects.all()
    assert (project.check_command, project.reviewers, project.max_rounds) == ("make test", [judge.id], 4)
    assert (project.delivery, project.remote, project.merge_method) == ("pull_request", "upstream", "squash")
    assert project.auto_merge and project.wait_for_merge
    again = ProjectForm(idle_window.context, idle_window, project)
    assert again.values() == values | {"name": "repo", "base_branch": "main", "is_default": True}
    again.reject()


async def test_a_git_host_is_added_tested_corrected_and_removed(idle_context, github):
    async with showing(GitHosts(idle_context), 680) as section:
        click(button(section, "Add a git host"))
        form = await shown(section, HostForm)
        type_into(form.url, github.url)
        type_into(form.token, "wrong")
        await submit(form)
        [line] = section.lines.values()
        await until(line.isVisible)
        click(button(line, "Test"))
        await until(line.error.isVisible)

        for token in (f" {TOKEN} ", ""):  # left empty, it stays
            click(button(line, "Edit"))
            form = await shown(section, HostForm)
            assert form.token.text() == ""
            type_into(form.token, token)
            await submit(form)
        click(button(line, "Test"))
        await until(line.works.isVisible)
        assert line.works.text() == "Signed in as acme-bot" and not line.error.isVisible()

        click(button(line, "Remove"))
        click((await shown(section, Question)).accept_button)
        await idle_context.settled()
        assert not section.lines and not idle_context.engine.forges.all()


async def test_storage_measures_cleans_backs_up_and_says_how_to_restore(idle_context):
    engine = idle_context.engine
    engine.home.scratch.mkdir(exist_ok=True)
    (engine.home.scratch / "big").write_bytes(bytes(2_500_000))
    async with showing(Storage(idle_context), 680) as section:
        await until(lambda: "2.5 MB" in texts(section))
        for row, text in zip(visible(section, AmountRow), ("7", ""), strict=True):
            type_into(row.input, text)
            press(row.input, Qt.Key.Key_Return)
        await idle_context.settled()
        config = engine.settings.config
        assert (config.archive_after_days, config.log_retention_days) == (7, None)

        for name in ("Clean up now", "Back up now"):
            click(button(section, name))
            await idle_context.settled()
        assert section.outcome.text() == "There was nothing to clean up."
        click(button(section, "How to restore"))
        click((await shown(section, Question)).accept_button)
        [backup] = engine.upkeep.backups()
        command = ["agentcal", "--home", str(engine.home.root), "restore", backup.name]
        assert shlex.split(QApplication.clipboard().text()) == command


async def test_the_project_form_saves_the_options_for_landing(idle_window, idle_engine, repo):
    project = await add_project(
        idle_engine, repo, check_timeout_seconds=90, delivery="pull_request", auto_merge=True
    )
    (form := ProjectForm(idle_window.context, idle_window, project)).open()
    form.tabs.setCurrentIndex(4)
    type_into(form.delivery.upstream_remote, "upstream")
    type_into(form.delivery.review_bots, "rabbit[bot], other")
    press(form.delivery.draft_pull_requests, Qt.Key.Key_Space)
    for name in ("Rebase", "A branch"):
        click(button(form, name))
    assert form.delivery.auto_merge.isVisible() and not form.delivery.auto_merge.isChecked()
    assert any("unread and untested" in text for text in texts(form))
    await submit(form)
    [project] = idle_engine.projects.all()
    assert (project.upstream_remote, project.review_bots) == ("upstream", ["rabbit[bot]", "other"])
    assert (project.merge_method, project.check_timeout_seconds) == ("rebase", 90)
    assert project.draft_pull_requests and not project.auto_merge

    (form := ProjectForm(idle_window.context, idle_window, project)).open()
    press(form.check_minutes, Qt.Key.Key_Up)
    press(form.delivery.auto_merge, Qt.Key.Key_Space)
    await submit(form)
    [project] = idle_engine.projects.all()
    assert project.auto_merge and project.check_timeout_seconds == 180
