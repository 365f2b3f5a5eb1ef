"""Memory's vocabulary, as the person reads it."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.memory import MemoryKind, Origin


def kind_name(kind: MemoryKind) -> str:
    return {
        MemoryKind.SUMMARY: QCoreApplication.translate("Memory", "Run summary"),
        MemoryKind.PROJECT: QCoreApplication.translate("Memory", "Project convention"),
        MemoryKind.PREFERENCE: QCoreApplication.translate("Memory", "Preference"),
        MemoryKind.LESSON: QCoreApplication.translate("Memory", "Lesson"),
    }[kind]


def origin_name(origin: Origin) -> str:
    return {
        Origin.PERSON: QCoreApplication.translate("Memory", "Written by you"),
        Origin.FILE: QCoreApplication.translate("Memory", "From your file"),
        Origin.RUN: QCoreApplication.translate("Memory", "From a run"),
        Origin.AGENT: QCoreApplication.translate("Memory", "Noted by an agent"),
        Origin.STATED: QCoreApplication.translate("Memory", "You said so"),
        Origin.EVIDENCE: QCoreApplication.translate("Memory", "Seen in two tasks"),
        Origin.APPROVED: QCoreApplication.translate("Memory", "Approved by you"),
        Origin.TIDY: QCoreApplication.translate("Memory", "From a tidy-up"),
    }[origin]
