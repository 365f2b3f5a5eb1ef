import sys

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from agentcal_desktop.models.diff_drafts import Drafts
from agentcal_desktop.models.diff_syntax import shown_text
from agentcal_desktop.views.changes.notes import DraftCard, FindingCard
from agentcal_desktop.views.changes.verdicts import VerdictCard
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.panel import held_task
from tests.support.qt import button, buttons, click, press, texts, type_into, visible
from tests.support.repos import commit_file, git
from tests.support.waiting import logs, reaches, until

Key = Qt.Key
REVIEWER = """
import json, pathlib
bad = 'bad' in pathlib.Path('b.py').read_text()
findings = [{'file': './b.py', 'line': 2, 'message': '<b>it is bad</b>' if bad else 'a nit'}]
findings += [{'message': f'remark {n}'} for n in range(20)]
print(json.dumps({'verdict': 'rejected' if bad else 'approved', 'findings': findings}))
"""


async def open_changes(panel, task, path):
    panel.show_task(task.id)
    tabs = panel.activity.tabs
    await until(lambda: panel.task and panel.task.id == task.id)
    click(tabs, tabs.tabRect(1).center())
    browser = panel.activity.changes.browser
    await until(lambda: browser.table.lines.path == path and browser.isVisible())
    return browser


def point_at(table, row, x):
    return QPoint(x, table.rowViewportPosition(row) + 8)


def write(text, finish=Key.Key_Return):
    field = QApplication.focusWidget()
    assert field.accessibleName() == "Comment"
    type_into(field, text)
    press(field, finish)


async def test_each_kind_of_file_is_shown(engine, repo, project, panel):
    commit_file(repo, "a.py", "limit = 10\n")
    commit_file(repo, "old.txt", "same\n")
    code = """
        write("a.py", "limit = 25\\ns = '😀' or '\\u202e'\\n"); write("b.png", "\\0"); os.rename("old.txt", "c.txt")
    """
    browser = await open_changes(panel, await reaches(engine, add_task(engine, code), "completed"), "a.py")
    table, lines = browser.table, browser.table.lines
    assert {"3 files", "+2", "\N{MINUS SIGN}1"} <= set(texts(panel.activity.changes))
    assert (8, 2, "queued") in await until(lambda: lines.spans(2))
    assert (9, 2, "needs_you") in await until(lambda: lines.spans(3))
    assert lines.edited(1) is None and "U+202E" in shown_text(lines.rows[3])

    click(table.viewport(), point_at(table, 2, 200))
    press(table, Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "limit = 25"
    press(table, Key.Key_Right)
    await until(lambda: lines.rows == ["New file · Binary, so there are no lines to show"])
    click(browser.file_list.viewport(), point_at(browser.file_list, 2, 60))
    await until(lambda: lines.rows == ["Renamed from old.txt · No lines changed"])

    panel.show_task(held_task(engine).id)
    await until(lambda: panel.conversation.isVisible() and not panel.delivery.isVisible())


async def test_comments_by_mouse_and_keys_are_kept_and_sent_as_one(engine, context, repo, project, panel):
    commit_file(repo, "a.py", "gone = 1\n")
    task = await reaches(engine, add_task(engine, 'write("a.py", "one\\ntwo\\n" + later)'), "completed")
    table = (await open_changes(panel, task, "a.py")).table
    click(table.viewport(), point_at(table, 1, 10))
    write("Keep this, 谢谢")
    assert table.hasFocus()
    press(table, Key.Key_Down)
    press(table, Key.Key_Return)
    write("", Key.Key_Escape)
    press(table, Key.Key_Down)
    press(table, Key.Key_C)
    write("Rename it")
    assert len(visible(table, DraftCard)) == 2

    after_restart = Drafts(context.prefs, panel)
    after_restart.turn_to(task.id)
    assert [(one.side, one.line) for one in after_restart.all] == [("old", 1), ("new", 2)]
    click(button(panel, "Send to the agent"))
    click(button(panel, "Send to the agent"))
    await context.settled()
    [message] = engine.tasks.messages(task.id)
    assert "Keep this, 谢谢" in message.text and "a.py:2\n```\ntwo\n```\nRename it" in message.text
    assert not visible(table, DraftCard) and not buttons(panel, "Send to the agent")
    await reaches(engine, task, "completed")
    await until(lambda: "Rename it" in table.lines.text(range(100)))


async def test_a_comment_survives_a_refusal_and_a_discard_and_follows_its_line(engine, project, panel, heard):
    code = 'write("a.py", "first\\n" * bool(later.strip()) + "kept\\n")'
    task = await reaches(engine, add_task(engine, code), "completed")
    table = (await open_changes(panel, task, "a.py")).table
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point_at(table, 1, 200))
    QTest.mouseDClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point_at(table, 1, 200))
    write("Why?")
    engine.tasks.revise(task.id, "Add a line")
    await until(lambda: len(table.lines.rows) == 3)
    await reaches(engine, task, "completed")
    assert list(table.lines.places(panel.activity.changes.drafts.all).values()) == [2]

    click(button(panel, "Discard"))
    assert not visible(table, DraftCard)
    heard.undo()
    await until(lambda: visible(table, DraftCard))
    engine.tasks.archive(task.id)
    click(button(panel, "Send to the agent"))
    assert "Restore it" in (await until(lambda: heard.errors))[0]
    assert [card.input.text() for card in visible(table, DraftCard)] == ["Why?"]


async def test_findings_show_at_their_line_and_verdicts_name_their_commit(engine, repo, panel):
    author = scripted_agent(engine)
    judge = scripted_agent(engine, name="Judge", command=[sys.executable, "-S", "-c", REVIEWER])
    await add_project(engine, repo, reviewers=[judge.id])
    code = "write('a.py', 'a'); write('b.py', 'x\\n' + ('good' if 'it is bad' in later else 'bad') + '\\ny')"
    task = await reaches(engine, add_task(engine, code, agent_id=author.id), "completed")
    table = (await open_changes(panel, task, "a.py")).table
    click(button(panel, "Reviews"))
    latest, earlier = await until(lambda: visible(panel, VerdictCard))
    assert f"{task.head_commit[:7]}, the latest" in texts(latest)
    first = git(repo, "rev-parse", f"{task.head_commit}^")
    assert {f"{first[:7]}, an earlier commit", "<b>it is bad</b>"} <= set(texts(earlier))

    assert "remark 19" not in texts(latest)
    click(button(latest, "Show more findings"))
    await until(lambda: "remark 19" in texts(latest))
    click(button(latest, "./b.py:2"))
    [card] = await until(lambda: visible(table, FindingCard))
    assert "a nit" in texts(card) and table.currentIndex().row() == 2
    assert table.rowAt(card.mapTo(table.viewport(), card.rect().center()).y()) == 2


async def test_a_running_task_shows_what_is_not_committed(engine, project, panel, tmp_path):
    task = add_task(engine, f'write("a.py", "x"); print("written"); wait_for({str(tmp_path / "go")!r})')
    await logs(engine, task, "written")
    await open_changes(panel, task, "a.py")
    assert "Not all committed yet" in texts(panel) and not panel.delivery.isVisible()
    (tmp_path / "go").touch()
    await until(lambda: "Not all committed yet" not in texts(panel) and panel.delivery.isVisible())


async def test_only_what_is_in_view_of_a_huge_diff_is_laid_out(engine, project, panel, monkeypatch):
    code = """
        write("a.py", "".join(f"v{n} = {n}  # {'wraps ' * 9}\\n" for n in range(99_999)) + "x" * 500_000)
        for n in range(500): write(f"f{n}.txt", "x")
    """
    task = await reaches(engine, add_task(engine, code), "completed")
    table, measured = panel.activity.changes.browser.table, set()
    height = table.delegate.height
    monkeypatch.setattr(table.delegate, "height", lambda row: measured.add(row) or height(row))
    await open_changes(panel, task, "a.py")
    press(table, Key.Key_End)
    await until(lambda: table.lines.spans(99_999))
    assert table.rowAt(table.viewport().height() - 2) == 100_000
    assert len(measured) < 200 and "501 files" in texts(panel)
