"""What the person has typed and not sent. It outlives the widgets, which a change of language replaces."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from agentcal_desktop.domain.states import MessageMode


@dataclass(frozen=True, slots=True)
class UnsentMessage:
    text: str = ""
    mode: MessageMode = MessageMode.NOW


class Unsent(QObject):
    message_sent = Signal(str)  # the task's id
    comments_saved = Signal(object)  # the task's id. Two views may show the same draft comments

    def __init__(self) -> None:
        super().__init__()
        self._messages: dict[str, UnsentMessage] = {}
        self.sending: set[str] = set()  # the tasks whose message is on its way to the engine
        self.answers: dict[str, tuple[str, str]] = {}  # the comment and the reply, by inbox item

    def message(self, task_id: str) -> UnsentMessage:
        return self._messages.get(task_id, UnsentMessage())

    def keep_message(self, task_id: str, message: UnsentMessage) -> None:
        if message.text:
            self._messages[task_id] = message
        else:
            self._messages.pop(task_id, None)

    def note_sent(self, task_id: str, text: str) -> None:
        """Keeps whatever was typed after `text` while that was being sent."""
        message = self.message(task_id)
        self.keep_message(task_id, replace(message, text=message.text.removeprefix(text)))
        self.message_sent.emit(task_id)
