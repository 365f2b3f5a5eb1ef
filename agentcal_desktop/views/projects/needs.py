"""What a sandbox allows, entry by entry."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.sandbox import READ_ONLY, Need, NeedKind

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
