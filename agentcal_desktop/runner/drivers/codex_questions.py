"""Questions that Codex's model asks without waiting for the answer."""

import re
from collections.abc import Callable

from agentcal_desktop.domain.logs import Kind
from agentcal_desktop.runner.drivers.conversation import Json
from agentcal_desktop.runner.questions import LOOK_EVERY, MOST_QUESTIONS, Question
from agentcal_desktop.runner.run import Run

_NOBODY = "Nobody can answer questions in this run. Decide for yourself, and carry on."

Answered = Callable[[str], None]


class Questions:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._open: dict[Question, Answered] = {}
        self._left = MOST_QUESTIONS if run.spec.may_ask else 0

    def __bool__(self) -> bool:
        return bool(self._open)

    @property
    def is_exhausted(self) -> bool:
        """Whether the model has been told that it may not ask. Telling it each time could loop for ever."""
        return self._left < 0

    def ask(self, text: str, options: list[str], answered: Answered) -> None:
        self._left -= 1
        if self.is_exhausted:
            return answered(_NOBODY)
        question, journal = Question(self._run.folder), self._run.journal
        choices = list(dict.fromkeys(map(journal.mask, options)))
        journal.log(Kind.REQUEST, text, id=question.id, options=choices, level="warn")
        if not self._open:
            self._run.after(LOOK_EVERY, self._look)
        self._open[question] = answered
        return None

    def set_waiting(self, is_waiting: bool) -> None:
        """Stops the run's time limits while the model only waits for answers, and restarts them when it works."""
        for question in self._open:
            (question.stop_clock if is_waiting else question.start_clock)()

    def _look(self) -> None:
        answers = [(question, answer) for question in self._open if (answer := question.answer()) is not None]
        replies = [(self._close(question, f"Answered: {answer}"), answer) for question, answer in answers]
        if self._open:
            self._run.after(LOOK_EVERY, self._look)
        for answered, answer in replies:
            answered(answer)

    def _close(self, question: Question, words: str) -> Answered:
        question.start_clock()
        self._run.journal.log(Kind.ANSWER, words, id=question.id)
        return self._open.pop(question)


def asked_in(message: Json) -> list[tuple[str, list[str]]]:
    """Gives the questions in an `agentMessage`. Some models can ask only through a tool for plain messages."""
    if questions := message.get("questions"):
        return [(one["title"], one.get("options") or []) for one in questions]
    asks = message.get("delivery") == "async" and re.search(r"\?(\s|$)|\uff1f", message["text"])
    return [(message["text"], [])] if asks else []
