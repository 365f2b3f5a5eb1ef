import sys

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from agentcal_desktop.models.diff_drafts import Drafts
from agentcal_desktop.views.diff.notes import DraftCard, FindingCard, ParentDraftCard
from agentcal_desktop.views.diff.painting import Control
from agentcal_desktop.views.diff.verdicts import VerdictCard
from agentcal_desktop.views.diff.view import ChangesView
from agentcal_desktop.views.review.change_request import ChangeRequest
from agentcal_desktop.views.widgets.markdown import MarkdownText
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.diffs import opened, paths, point_at, rows, use
from tests.support.qt import button, buttons, click, press, texts, type_into, visible
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches, until

Key = Qt.Key
REVIEWER = """
import json, pathlib
bad = 'bad' in pathlib.Path('b.py').read_text()
findings = [{'file': './b.py', 'line': 2, 'message': '<b>it is bad</b>' if bad else 'a **nit**'}]
findings += [{'message': f'remark {n}'} for n in range(20)]
print(json.dumps({'verdict': 'rejected' if bad else 'approved', 'findings': findings}))
"""


def write(text, finish=Key.Key_Return):
    field = QApplication.focusWidget()
    assert field.accessibleName() == "Comment"
    type_into(field, text)
    press(field, finish)


def prose(root):
    return [one.shown_text() for one in visible(root, MarkdownText)]


def row_above(view, card):
    top = card.mapTo(view.lines.viewport(), card.rect().topLeft())
    top.setY(top.y() - 14)
    return view.lines.hit(top).line.text


async def test_comments_by_mouse_and_keys_are_kept_and_sent_as_one(engine, context, repo, project, view):
    commit_file(repo, "a.py", "gone = 1\n")
    task = await reaches(engine, add_task(engine, 'write("a.py", "one\\ntwo\\n" + later)'), "completed")
    lines = await opened(view, task)
    click(lines.viewport(), point_at(view, "a.py", "-gone = 1", 10))
    write("Keep this, 谢谢")
    assert lines.hasFocus()
    press(lines, Key.Key_Down)
    press(lines, Key.Key_Return)
    write("", Key.Key_Escape)
    press(lines, Key.Key_Down)
    press(lines, Key.Key_C)
    write("Rename it")
    assert sorted(row_above(view, card) for card in visible(lines, DraftCard)) == ["gone = 1", "two"]

    after_restart = Drafts(context.prefs, view)
    after_restart.turn_to(task.id)
    assert [(one.side, one.line) for one in after_restart.all] == [("old", 1), ("new", 2)]
    click(button(view, "Send to the agent"))
    click(button(view, "Send to the agent"))
    await context.settled()
    [message] = engine.tasks.messages(task.id)
    assert "Keep this, 谢谢" in message.text and "a.py:2\n```\ntwo\n```\nRename it" in message.text
    assert not visible(lines, DraftCard) and not buttons(view, "Send to the agent")
    await reaches(engine, task, "completed")
    await until(lambda: "+Rename it" in rows(view, "a.py"))


async def test_a_comment_survives_a_refusal_and_a_discard_and_follows_its_line(engine, project, view, heard):
    code = 'write("a.py", "first\\n" * bool(later.strip()) + "kept\\n")'
    task = await reaches(engine, add_task(engine, code), "completed")
    lines = await opened(view, task)
    QTest.mouseClick(lines.viewport(), Qt.MouseButton.LeftButton, pos=point_at(view, "a.py", "+kept"))
    QTest.mouseDClick(lines.viewport(), Qt.MouseButton.LeftButton, pos=point_at(view, "a.py", "+kept"))
    write("Why?")
    engine.tasks.revise(task.id, "Add a line")
    await until(lambda: "+first" in rows(view, "a.py"))
    await reaches(engine, task, "completed")
    assert [row_above(view, card) for card in visible(lines, DraftCard)] == ["kept"]

    click(button(view, "Delete comments"))
    assert not visible(lines, DraftCard)
    heard.undo()
    await until(lambda: visible(lines, DraftCard))
    engine.tasks.archive(task.id)
    click(button(view, "Send to the agent"))
    assert "Restore it" in (await until(lambda: heard.errors))[0]
    assert [card.input.text() for card in visible(lines, DraftCard)] == ["Why?"]


async def test_a_second_view_shares_the_comments_and_finds_them_in_hidden_context(
    engine, context, repo, project, view, qtbot
):
    commit_file(repo, "a.py", "".join(f"line {n}\n" for n in range(12)))
    task = await reaches(engine, add_task(engine, 'open("a.py", "a").write("end\\n")'), "completed")
    qtbot.addWidget(other := ChangesView(context))
    other.show_task(task.id)
    lines = await opened(view, task)
    press(lines, Key.Key_A)
    await until(lambda: " line 1" in rows(view, "a.py"))
    click(lines.viewport(), point_at(view, "a.py", " line 1", 10))
    write("Here")
    use(view, "a.py", 0, Control.COMMENT)
    write("All of it")
    assert [(one.line, one.text) for one in other.drafts.all] == [(2, "Here"), (None, "All of it")]
    other.show()
    await until(lambda: " line 1" in rows(other, "a.py"))
    assert " line 6" not in rows(other, "a.py") and len(visible(other, DraftCard)) == 2
    other.hide()


async def test_findings_show_at_their_line_and_verdicts_name_their_commit(engine, repo, view):
    author = scripted_agent(engine)
    judge = scripted_agent(engine, name="Judge", command=[sys.executable, "-S", "-c", REVIEWER])
    await add_project(engine, repo, reviewers=[judge.id])
    code = """
        write('a.py', 'a\\n' * 500); write('b.py', 'x\\n' + ('good' if 'it is bad' in later else 'bad') + '\\ny')
    """
    task = await reaches(engine, add_task(engine, code, agent_id=author.id), "completed")
    lines = await opened(view, task)
    assert paths(view) == ["a.py", "b.py"]
    click(button(view, "20 findings are not on a changed file. See Reviews"))
    latest, earlier = await until(lambda: visible(view, VerdictCard))
    assert f"{task.head_commit[:7]}, the latest" in texts(latest)
    first = git(repo, "rev-parse", f"{task.head_commit}^")
    assert f"{first[:7]}, another commit" in texts(earlier) and "<b>it is bad</b>" in prose(earlier)

    assert "remark 19" not in prose(latest)
    click(button(latest, "Show more findings"))
    await until(lambda: "remark 19" in prose(latest))
    click(button(latest, "./b.py:2"))
    [card] = await until(lambda: visible(lines, FindingCard))
    assert prose(card) == ["a nit"] and row_above(view, card) == lines.current.row.text == "good"


async def test_a_child_folds_what_was_seen_of_its_parent_and_shows_the_drafts_on_it(
    engine, context, project, view
):
    parent = await reaches(engine, add_task(engine, 'write("a.py", "a"); write("b.py", "b")'), "completed")
    child = await reaches(engine, add_task(engine, 'write("c.py", "c")', depends_on=[parent.id]), "completed")
    lines = await opened(view, child)
    assert [one.is_folded for one in lines.sections] == [False, False, False]
    await opened(view, parent)
    await until(lambda: git(project.path, "for-each-ref", f"refs/agentcal/looked/{parent.id}"))
    click(lines.viewport(), point_at(view, "b.py", "+b", 10))
    write("Why b?")
    box = ChangeRequest(context, view)
    box.open_for(parent.id, view)
    assert not buttons(view, "Send to the agent")
    box.hide()
    assert buttons(view, "Send to the agent")
    await context.settled()

    await opened(view, child)
    assert [one.is_folded for one in lines.sections] == [True, False, False]
    [card] = await until(lambda: visible(lines, ParentDraftCard))
    assert "Why b?" in texts(card) and row_above(view, card) == "b" and not buttons(view, "Send to the agent")
