"""What the kinds of source, and their rules, are called."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.sources import Rule, SourceKind

ICONS = {
    SourceKind.GITHUB: "circle-dot",
    SourceKind.GITEA: "circle-dot",
    SourceKind.SENTRY: "bug",
    SourceKind.NOTES: "file-text",
}


def kind_name(kind: SourceKind) -> str:
    return {
        SourceKind.GITHUB: QCoreApplication.translate("Sources", "GitHub issues"),
        SourceKind.GITEA: QCoreApplication.translate("Sources", "Gitea issues"),
        SourceKind.SENTRY: QCoreApplication.translate("Sources", "Sentry errors"),
        SourceKind.NOTES: QCoreApplication.translate("Sources", "Notes folder"),
    }[kind]


def rule_name(rule: Rule) -> str:
    return {
        Rule.ASK: QCoreApplication.translate("Sources", "Ask in the inbox"),
        Rule.ACCEPT: QCoreApplication.translate("Sources", "Start without asking"),
        Rule.SCHEDULE: QCoreApplication.translate("Sources", "Place in agent hours"),
    }[rule]
