"""The language of the window's words, dates and numbers."""

import json

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from agentcal_desktop.assets import RESOURCES
from agentcal_desktop.domain.text import render

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}  # each in its own words

_TRANSLATIONS = RESOURCES / "translations"
_engine_catalogue: dict[str, str] = {}


def apply_language(choice: str) -> None:
    """Takes a key of `LANGUAGES`; anything else follows the system. Widgets that exist keep their words."""
    system = QLocale.system()
    speaks_chinese = QLocale(system.uiLanguages()[0]).language() == QLocale.Language.Chinese
    code = choice if choice in LANGUAGES else "zh_CN" if speaks_chinese else "en"
    # The system's own clock and first weekday stay, unless they belong to another language than the chosen.
    keeps_formats = choice not in LANGUAGES or system.language() == QLocale(code).language()
    QLocale.setDefault(system if keeps_formats else QLocale(code))

    _engine_catalogue.clear()
    application = QCoreApplication.instance()
    assert application
    for translator in application.findChildren(QTranslator):
        application.removeTranslator(translator)
        translator.setParent(None)
    if code != "en":
        _engine_catalogue.update(json.loads((_TRANSLATIONS / f"engine_{code}.json").read_bytes()))
        for name, folder in (
            ("qtbase", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)),
            ("agentcal", str(_TRANSLATIONS)),
        ):
            translator = QTranslator(application)
            translator.load(f"{name}_{code}", folder)
            application.installTranslator(translator)


def translated(text: str | None) -> str:
    """An engine's message in the window's language. Pass it whole: slicing or formatting loses its template."""
    return render(text or "", _engine_catalogue)
