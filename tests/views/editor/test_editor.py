import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QInputMethodEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from agentcal_desktop.views.editor.editor import MarkdownEditor
from tests.support.waiting import until

Key, Modifier = Qt.Key, Qt.KeyboardModifier
AWKWARD = (
    "\ufeff# Fix `List<String>`\r\n\r\n\tsee __init__.py\u00a0now  \n"
    "| a | b |\r\n|---|---|\r\n<img src=x> 🙂\rlast\u2028line\r\n- [ ] box\n"
)


@pytest.fixture
async def editor(theme):
    widget = MarkdownEditor(theme)
    widget.resize(420, 300)
    widget.show()
    widget.activateWindow()
    await until(widget.hasFocus)
    yield widget
    widget.close()
    widget.deleteLater()


def type_in(editor, text):
    for letter in text:
        QTest.keyClick(editor, Key.Key_Return if letter == "\n" else letter)


def look_at(editor, line, column):
    ranges = editor.document().findBlockByNumber(line).layout().formats()
    return next((type(r.format)(r.format) for r in ranges if r.start <= column < r.start + r.length), None)


async def test_opening_moving_about_and_closing_changes_nothing(editor):
    settled = []
    editor.settled.connect(lambda: settled.append(True))
    editor.set_source(AWKWARD)
    for _ in range(9):
        QTest.keyClick(editor, Key.Key_Down)
    editor.hide()
    assert (editor.source(), settled) == (AWKWARD, [])


async def test_an_edit_changes_only_what_was_edited(editor):
    editor.set_source(AWKWARD)
    editor.find("now")
    type_in(editor, "soon")
    assert editor.source() == AWKWARD.replace("now", "soon")


async def test_new_lines_take_the_usual_line_end(editor):
    editor.set_source("a\r\nb")
    QTest.keyClick(editor, Key.Key_End)
    type_in(editor, "\nc")
    assert editor.source() == "a\r\nc\r\nb"


async def test_a_letter_typed_anywhere_is_the_only_change(editor):
    pieces = [
        "\r\n",
        "\n",
        "\r",
        "\t",
        "\u00a0",
        "\u2028",
        "\u2029",
        "🙂",
        "a",
        "`",
        "- ",
        "\ufeff",
        "\0",
        "\f",
    ]

    @settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(pieces), max_size=12).map("".join), st.integers(0, 12))
    def check(source, steps):
        editor.set_source(source)
        assert editor.source() == source
        for _ in range(steps):
            editor.moveCursor(QTextCursor.MoveOperation.NextCharacter)
        type_in(editor, "Z")
        assert editor.source().count("Z") == 1
        assert editor.source().replace("Z", "") == source

    check()


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ("- a\nb\n\nc", "- a\n- b\nc"),
        ("9. a\nb", "9. a\n10. b"),
        ("- [x] a\nb", "- [x] a\n- [ ] b"),
        ("```\n  - a\nb", "```\n  - a\n  b"),
        ("/h2\nPlan", "## Plan"),
        ("/todo\nTest", "- [ ] Test"),
        ("/code\nls", "```\nls\n```"),
        ("/usr/bin\nis a path", "/usr/bin\nis a path"),
        ("either/\nor", "either/\nor"),
    ],
)
async def test_lists_continue_and_slash_commands_start_blocks(editor, typed, source):
    type_in(editor, typed)
    assert editor.source() == source


async def test_the_slash_menu_answers_arrows_clicks_and_escape(editor):
    type_in(editor, "/")
    QTest.keyClick(editor, Key.Key_Down)
    type_in(editor, "\na\n/")
    quote = editor.menu.findItems("Quote", Qt.MatchFlag.MatchExactly)[0]
    QTest.mouseClick(
        editor.menu.viewport(), Qt.MouseButton.LeftButton, pos=editor.menu.visualItemRect(quote).center()
    )
    type_in(editor, "b\n/")
    QTest.keyClick(editor, Key.Key_Escape)
    assert not editor.menu.isVisible()
    assert editor.source() == "## a\n> b\n/"


async def test_tab_nests_an_item_and_backspace_removes_its_marker(editor):
    type_in(editor, "- a\n")
    QTest.keyClick(editor, Key.Key_Tab)
    assert editor.source() == "- a\n  - "
    QTest.keyClick(editor, Key.Key_Backtab, Modifier.ShiftModifier)
    QTest.keyClick(editor, Key.Key_Backspace)
    assert editor.source() == "- a\n"


async def test_a_checkbox_is_ticked_by_click_or_key_and_undone(editor):
    editor.set_source("- [ ] one\r\n* [ ] two\r\n")
    box = editor.marker_rect(editor.document().findBlockByNumber(1))
    QTest.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, pos=box.center())
    QTest.keyClick(editor, Key.Key_Return, Modifier.AltModifier)
    assert editor.source() == "- [x] one\r\n* [x] two\r\n"
    QTest.keyClick(editor, Key.Key_Z, Modifier.ControlModifier)
    assert editor.source() == "- [ ] one\r\n* [x] two\r\n"


async def test_text_is_styled_as_it_is_typed(editor):
    type_in(editor, "# Plan\n")
    editor.insertPlainText("🙂 ")
    type_in(editor, "**big** `x` __init__\n```\n# not a heading")
    assert look_at(editor, 0, 3).font().pixelSize() == 20
    assert look_at(editor, 0, 0).foreground().color().alpha() == 0
    assert look_at(editor, 1, 7).fontWeight() == QFont.Weight.Bold
    assert look_at(editor, 1, 12).background().style() != Qt.BrushStyle.NoBrush
    assert look_at(editor, 1, 18) is None
    assert look_at(editor, 3, 3).font().pixelSize() == 12


async def test_control_b_makes_the_selection_bold(editor):
    editor.set_source("a big deal")
    editor.find("big")
    QTest.keyClick(editor, Key.Key_B, Modifier.ControlModifier)
    assert editor.source() == "a **big** deal"


async def test_enter_while_composing_adds_no_line(editor):
    QApplication.sendEvent(editor, QInputMethodEvent("ni", []))
    QTest.keyClick(editor, Key.Key_Return)
    assert editor.source() == ""
