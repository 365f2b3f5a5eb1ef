"""Every string that the window shows has its Chinese, and the built catalogue is current."""

import ast
import importlib
import pkgutil
import shutil
import string
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QObject, QTranslator

import agentcal_desktop
from agentcal_desktop import views
from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.errors import NotFound
from agentcal_desktop.domain.sandbox import Blocked, Need, NeedKind
from agentcal_desktop.domain.text import Text
from agentcal_desktop.views.language import apply_language, translated
from agentcal_desktop.views.needs import request_text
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


def test_the_engines_words_follow_the_language_and_the_users_are_kept(qapp):
    message = Text('After "{title}".', title="Killed on request.")
    apply_language("zh_CN")
    assert translated(message) == "将在“Killed on request.”之后启动。"
    assert translated("Killed on request.") == "Killed on request."
    apply_language("en")
    assert translated(message) == 'After "Killed on request.".'


def test_what_the_sandbox_blocked_is_said_in_chinese(qapp):
    needs = [Need(NeedKind.HOST, "a.test"), Need(NeedKind.FOLDER, "/data:ro")]
    apply_language("zh_CN")
    said = request_text(
        str(Blocked.of(Text("The project's check"), needs)), [[one.kind, one.value] for one in needs]
    )
    assert said == "项目的检查被沙箱拦截。它想要：\n• 访问 a.test\n• 读取 /data"


async def test_a_refusal_is_shown_in_chinese_and_stays_english_in_the_engine(idle_window):
    apply_language("zh_CN")
    context = idle_window.context
    with pytest.raises(NotFound, match="There is no task with the id gone"):
        context.engine.tasks.get("gone")
    context.launch(context.backend.tasks.get("gone"))
    await context.settled()
    assert [toast.text for toast in idle_window.findChildren(Toast)] == ["没有 ID 为 gone 的任务。"]
