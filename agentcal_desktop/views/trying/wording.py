"""How a preview stands, in words."""

from PySide6.QtCore import QCoreApplication

from agentcal_desktop.domain.previews import Preview, PreviewState


def state_look(preview: Preview) -> tuple[str, str, str]:
    """Gives the words, the tone and the icon."""
    state = preview.state
    words = {
        PreviewState.PREPARING: QCoreApplication.translate("Trying", "Preparing…"),
        PreviewState.SETTING_UP: QCoreApplication.translate("Trying", "Setting up…"),
        PreviewState.STARTING: QCoreApplication.translate("Trying", "Running, no address yet"),
        PreviewState.SERVING: QCoreApplication.translate("Trying", "Running"),
        PreviewState.STOPPING: QCoreApplication.translate("Trying", "Stopping…"),
        PreviewState.STOPPED: QCoreApplication.translate("Trying", "Stopped"),
        PreviewState.ENDED: QCoreApplication.translate("Trying", "Ended by itself"),
        PreviewState.FAILED: QCoreApplication.translate("Trying", "Failed"),
    }[state]
    if state is PreviewState.SERVING:
        return words, "running", "play"
    if state is PreviewState.FAILED:
        return words, "failed", "x"
    return (words, "pr_open", "loader") if state.is_live else (words, "completed", "square")


def outdated_text() -> str:
    return QCoreApplication.translate("Trying", "Out of date: what is ready has changed since it started.")


def short_address(address: str) -> str:
    return address.partition("://")[2].partition("/")[0]
