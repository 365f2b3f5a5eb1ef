"""What a sandbox allows or has blocked, in the window's words."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.sandbox import READ_ONLY, Need, NeedKind, in_words, needs_from
from agentcal_desktop.domain.text import Text
from agentcal_desktop.views.language import translated

ICONS = {
    NeedKind.HOST: "server",
    NeedKind.PORT: "plug",
    NeedKind.FOLDER: "folder",
    NeedKind.VARIABLE: "code",
}


def need_text(need: Need) -> str:
    """`Need.words` in the window's language, as a line of a list."""
    pattern = {
        NeedKind.HOST: QCoreApplication.translate("Needs", "Reach {value}"),
        NeedKind.PORT: QCoreApplication.translate(
            "Needs", "Reach the service on port {value} of this computer"
        ),
        NeedKind.FOLDER: QCoreApplication.translate("Needs", "Read and write {value}"),
        NeedKind.VARIABLE: QCoreApplication.translate("Needs", "See the variable {value}"),
    }[need.kind]
    if need.kind is NeedKind.FOLDER and need.value.endswith(READ_ONLY):
        pattern = QCoreApplication.translate("Needs", "Read {value}")
    return pattern.format(value=need.value.removesuffix(READ_ONLY))


def request_text(english: str, needs: list[list[str]]) -> str:
    """An approval that the sandbox caused, from its `text` and its `data["needs"]`."""
    lines = [need_text(need) for need in needs_from(needs)]
    who = str(english.arguments.get("who", "")) if isinstance(english, Text) else ""
    if not (lines and who):
        is_bare = english.lower() == in_words(needs_from(needs)).lower()  # or it holds a tool's arguments too
        return "\n".join(lines) if lines and is_bare else translated(english)
    head = QCoreApplication.translate("Needs", "{who} was blocked by the sandbox. It wants to:")
    return "\n• ".join([head.format(who=translated(who)), *lines])
