"""Every string that the window shows has its Chinese, and the built catalogue is current."""

import ast
import importlib
import pkgutil
import re
import shutil
import string
import subprocess
import sys
import tomllib
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QObject, QTranslator

import agentcal_desktop
from agentcal_desktop import views
from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.recurrence import Interval, parse_cron
from agentcal_desktop.domain.sandbox import Blocked, Need, NeedKind
from agentcal_desktop.views.language import apply_language, pattern_of, translated
from agentcal_desktop.views.needs import request_text
from agentcal_desktop.views.sentences import CHECK_FAILURES, LIBRARY, RECURRENCES, SANDBOX_PARTS, SENTENCES
from agentcal_desktop.views.shell.toasts import Toast

PACKAGE = Path(agentcal_desktop.__file__).parent
CATALOGUE = RESOURCES / "translations" / "agentcal_zh_CN.ts"


def messages(path):
    """{(context, source): translation}; one that is unfinished counts as empty."""
    found = {}
    for context in ElementTree.parse(path).iter("context"):
        for message in context.iter("message"):
            translation = message.find("translation")
            words = "" if translation.get("type") else "".join(translation.itertext())
            found[context.findtext("name"), message.findtext("source")] = words
    return found


def placeholders(text):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(text) if name is not None}


@pytest.fixture
def refreshed(tmp_path, monkeypatch):
    shutil.copy(CATALOGUE, tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    subprocess.run([PACKAGE.parent / "scripts" / "translate", tmp_path], check=True, capture_output=True)
    return messages(tmp_path / CATALOGUE.name)


def test_the_catalogue_holds_the_strings_of_the_code(refreshed):
    assert refreshed.keys() == messages(CATALOGUE).keys(), "run scripts/translate"


def test_no_string_is_hidden_from_the_catalogue():
    """lupdate silently passes over a string that is not a literal, or that stands inside an f-string."""
    sources = {source for _, source in messages(CATALOGUE)}
    hidden = []
    for path in [
        *(PACKAGE / "views").rglob("*.py"),
        *(PACKAGE / "models").rglob("*.py"),
        *PACKAGE.glob("app/*.py"),
    ]:
        for call in ast.walk(ast.parse(path.read_bytes())):
            name = ast.unparse(call.func) if isinstance(call, ast.Call) else ""
            if name.endswith((".tr", "Application.translate")) and path.name != "language.py":
                text = call.args[0 if name.endswith(".tr") else 1]
                is_borrowed = name.endswith(".tr") and name != "self.tr"  # filed under no class
                if is_borrowed or not (isinstance(text, ast.Constant) and text.value in sources):
                    hidden.append(f"{path.relative_to(PACKAGE)}:{call.lineno}")
    assert not hidden


def test_every_string_is_translated():
    assert not [key for key, words in messages(CATALOGUE).items() if not words.strip()]


def test_translations_keep_their_placeholders():
    translated = {key: words for key, words in messages(CATALOGUE).items() if words}
    assert not [key for key, words in translated.items() if placeholders(words) != placeholders(key[1])]


def test_the_built_catalogue_is_current():
    built = QTranslator()
    assert built.load(str(CATALOGUE.with_suffix(".qm")))
    stale = [key for key, words in messages(CATALOGUE).items() if (built.translate(*key) or "") != words]
    assert not stale, "run scripts/translate"


def test_every_string_is_found_by_each_class_that_inherits_it(qapp):
    """lupdate files `self.tr` under the class that holds it; the lookup starts from the object's own."""
    apply_language("zh_CN")
    catalogue, wrong = messages(CATALOGUE), []
    for module in pkgutil.walk_packages(views.__path__, f"{views.__name__}."):
        for owner in vars(importlib.import_module(module.name)).values():
            if isinstance(owner, type) and owner.__module__ == module.name and issubclass(owner, QObject):
                lineage = {base.__name__ for base in owner.__mro__}
                wrong += [
                    (owner.__name__, context, source)
                    for (context, source), words in catalogue.items()
                    if context in lineage and owner.tr(source) != words
                ]
    assert not wrong


def skeleton(node):
    """A string of the source, with `{}` for each variable part."""
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    return node.value if isinstance(node, ast.Constant) else None


def test_the_engine_still_says_each_listed_sentence():
    said = {
        skeleton(node)
        for layer in ("domain", "runner", "services")
        for path in (PACKAGE / layer).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
    }
    assert not [sentence for sentence in SENTENCES if re.sub(r"\{\w+\}", "{}", sentence) not in said]


def test_the_library_still_holds_each_listed_title_and_description():
    files = [tomllib.loads(path.read_text(encoding="utf-8")) for path in RESOURCES.glob("*/*.toml")]
    assert set(LIBRARY) <= {file.get(key) for file in files for key in ("title", "description", "identity")}


def test_no_listed_sentence_hides_a_later_one():
    listed = (*SENTENCES, *CHECK_FAILURES, *SANDBOX_PARTS, *RECURRENCES, *LIBRARY)
    for sentence in listed:
        example = sentence.format_map(defaultdict(lambda: "7", clock="09:00", later="18:00", days="Monday"))
        assert next(one for one in listed if pattern_of(one).fullmatch(example)) == sentence


def test_schedules_are_still_explained_in_each_listed_way():
    days = [f"0 9 * * {day}" for day in (*range(7), "*", "1-5", "0,6", "6,0")]
    others = [
        "0 9,18 * * *",
        "0 9 1 * *",
        "0 9 15 * *",
        "0 9 L * *",
        "0 * * * *",
        "5 * * * *",
        "*/15 * * * *",
    ]
    said = [parse_cron(expression, UTC).explain() for expression in days + others]
    said += [
        Interval(unit * n, datetime.now(UTC)).explain() for unit in (1, 60, 3600, 86_400) for n in (1, 2)
    ]
    assert not [one for one in RECURRENCES if not any(map(pattern_of(one).fullmatch, said))]


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ('After "Fix {it} is paused" and 2 more.', "将在“Fix {it} is paused”及另外 2 个任务之后启动。"),
        ('After "is paused".', "将在“is paused”之后启动。"),
        ("Ada is offline. Timed out after 5 minutes of work.", "Ada 已离线。运行 5 分钟后超时。"),
        ("Exited with code 3.\nKilled on request.", "已退出，退出码 3。\nKilled on request."),
        ("Over the limit of 4096 tokens", "Over the limit of 4096 tokens"),
        ("At 09:00 on Sunday", "每周日 09:00"),
        ("At 16:00 on Tuesday and Friday", "每周二和周五 16:00"),
        ("At 06:00 on Monday, Wednesday, and Saturday", "每周一、周三和周六 06:00"),
        ("At 06:00 on Monday in May", "At 06:00 on Monday in May"),
        ("1,200 of 1,000 tokens", "已用 1,200 Token，上限 1,000"),
    ],
)
def test_the_engines_words_are_translated_and_the_users_are_kept(qapp, english, chinese):
    apply_language("en")
    assert translated(english) == english
    apply_language("zh_CN")
    assert translated(english) == chinese


def test_what_the_sandbox_blocked_is_said_in_chinese(qapp):
    needs = [Need(NeedKind.HOST, "a.test"), Need(NeedKind.FOLDER, "/data:ro")]
    apply_language("zh_CN")
    said = request_text(
        str(Blocked.of("The project's check", needs)), [[one.kind, one.value] for one in needs]
    )
    assert said == "项目的检查被沙箱拦截。它想要：\n• 访问 a.test\n• 读取 /data"


async def test_a_refusal_is_shown_in_chinese_and_stays_english_in_the_engine(idle_window):
    apply_language("zh_CN")
    context = idle_window.context
    with pytest.raises(NotFound, match="There is no task with the id gone"):
        context.engine.tasks.get("gone")
    context.attempt(lambda: context.engine.tasks.get("gone"))
    assert [toast.text for toast in idle_window.findChildren(Toast)] == ["没有 ID 为 gone 的任务。"]
