"""The language of the window's words, dates and numbers."""

import re
from functools import cache, lru_cache
from string import Formatter

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.views.sentences import CHECK_FAILURES, LIBRARY, RECURRENCES, SANDBOX_PARTS, SENTENCES

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}  # each in its own words

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = f"(?:{'|'.join(_WEEKDAYS)})"
# What a part of this name must look like; any other takes anything.
_SHAPES = {
    **dict.fromkeys(("count", "most", "spent", "cap"), r"[\d.,]+"),
    **dict.fromkeys(("clock", "later"), r"\d\d:\d\d"),
    "days": f"{_WEEKDAY}(?:,? (?:and )?{_WEEKDAY})*",
}
_LONGEST_SENTENCE = 1000


def apply_language(choice: str) -> None:
    """Takes a key of `LANGUAGES`; anything else follows the system. Widgets that exist keep their words."""
    system = QLocale.system()
    speaks_chinese = QLocale(system.uiLanguages()[0]).language() == QLocale.Language.Chinese
    code = choice if choice in LANGUAGES else "zh_CN" if speaks_chinese else "en"
    # The system's own clock and first weekday stay, unless they belong to another language than the chosen.
    keeps_formats = choice not in LANGUAGES or system.language() == QLocale(code).language()
    QLocale.setDefault(system if keeps_formats else QLocale(code))

    _translated_line.cache_clear()
    application = QCoreApplication.instance()
    assert application
    for translator in application.findChildren(QTranslator):
        application.removeTranslator(translator)
        translator.setParent(None)
    if code != "en":
        for name, folder in (
            ("qtbase", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)),
            ("agentcal", str(RESOURCES / "translations")),
        ):
            translator = QTranslator(application)
            translator.load(f"{name}_{code}", folder)
            application.installTranslator(translator)


def translated(text: str | None) -> str:
    """What the engine said, for display: its first line in the window's language, if `sentences` lists it.

    A part in braces is kept as it is, except that `{words}`, `{more_words}` and `{days}` are translated too.
    """
    line, newline, rest = (text or "").partition("\n")
    return (_translated_line(line) if len(line) <= _LONGEST_SENTENCE else line) + newline + rest


@lru_cache(maxsize=1024)  # lists and the calendar ask as they paint
def _translated_line(line: str) -> str:
    for sentence in map(str, (*SENTENCES, *CHECK_FAILURES, *SANDBOX_PARTS, *RECURRENCES, *LIBRARY)):
        local = QCoreApplication.translate("Engine", sentence)
        if local != sentence and (match := pattern_of(sentence).fullmatch(line)):
            parts = match.groupdict()
            inner = {name: _translated_line(part) for name, part in parts.items() if name.endswith("words")}
            if "days" in parts:
                inner["days"] = _local_days(parts["days"])
            return local.format_map(parts | inner)
    return line


def _local_days(english: str) -> str:
    locale = QLocale()
    numbers = (_WEEKDAYS.index(name) + 1 for name in re.findall(_WEEKDAY, english))
    return locale.createSeparatedList([locale.dayName(n, QLocale.FormatType.ShortFormat) for n in numbers])


@cache
def pattern_of(sentence: str) -> re.Pattern[str]:
    pieces = (
        re.escape(literal) + (f"(?P<{name}>{_SHAPES.get(name, '.*?')})" if name else "")
        for literal, name, _, _ in Formatter().parse(sentence)
    )
    return re.compile("".join(pieces))
