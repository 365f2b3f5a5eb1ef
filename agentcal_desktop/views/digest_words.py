"""What happened while the person was away, in words."""

from typing import NamedTuple

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.digest import Digest
from agentcal_desktop.views import words


class Figure(NamedTuple):
    icon: str
    tone: str
    text: str


def since_text(digest: Digest) -> str:
    return QCoreApplication.translate("Digest", "Since {time}").format(time=words.moment_text(digest.since))


def nothing_text() -> str:
    return QCoreApplication.translate("Digest", "Nothing has ended.")


def digest_figures(digest: Digest) -> list[Figure]:
    """The counts that are not zero, and then the cost."""
    counts = (
        (
            digest.completed,
            "circle-check",
            "running",
            QCoreApplication.translate("Digest", "{count} finished"),
        ),
        (digest.failed, "circle-alert", "failed", QCoreApplication.translate("Digest", "{count} failed")),
        (digest.stopped, "square", "muted", QCoreApplication.translate("Digest", "{count} stopped")),
        (
            digest.pull_requests,
            "git-pull-request",
            "pr_open",
            QCoreApplication.translate("Digest", "{count} opened a pull request"),
        ),
        (
            digest.declined,
            "shield-off",
            "queued",
            QCoreApplication.translate("Digest", "{count} declined unanswered"),
        ),
    )
    figures = [Figure(icon, tone, text.format(count=count)) for count, icon, tone, text in counts if count]
    if digest.cost_usd:
        figures.append(Figure("coins", "muted", words.cost_text(digest.cost_usd, digest.cost_is_partial)))
    elif digest.tokens:
        figures.append(Figure("coins", "muted", words.tokens_text(digest.tokens)))
    return figures


def digest_line(digest: Digest) -> str:
    """As in "Since 23:10: 9 finished · 1 failed · at least $4.20"."""
    figures = " · ".join(figure.text for figure in digest_figures(digest))
    return QCoreApplication.translate("Digest", "{since}: {figures}").format(
        since=since_text(digest), figures=figures or nothing_text()
    )
