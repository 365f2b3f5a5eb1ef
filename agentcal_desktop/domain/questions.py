"""Whether an agent's final message ends by asking the person something, and which answers it offers."""

import re

IT_IS_DONE = "It is done"

_LONGEST_TAIL = 4000
_LONGEST_OPTION = 200
_MOST_OPTIONS = 8  # with IT_IS_DONE, one for each number key

_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.DOTALL | re.MULTILINE)
_CODE_OR_ADDRESS = re.compile(r"`[^`]*`|https?://[!-~]*[A-Za-z0-9/=]")
_MARKUP = re.compile(r"^[#> ]+|[*`]|(?<!\w)_+|_+(?!\w)|</?[a-z]+>")
_ITEM = re.compile(
    r"(?:[-+*•]\s|\**(?:[(（]?(?:\d{1,2}|[A-Za-z])(?:[.):]\**\s|[）、：])"
    r"|(?:Option|方案|选项)\s?\w\**\s?[.):：—-]))\s*(.*)"
)
# A question, up to its mark. In `a?.b` or `x ?? y` the mark is code.
_QUESTION = re.compile(r"[\w)）\"'”」』\]]\s?(?:？|؟|\?(?![A-Za-z0-9.?=:/])|\?\?+$)[?？!！]*")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]")
# What may follow a question without being its answer.
_ASIDE = re.compile(r"\W*|\s*[(（].*[)）]\W*|.{0,80}[:：]")
_AWAITS = re.compile(
    r"\b(let me know|tell me|please|(once|when|if|until|unless) you|your (call|answer|choice|decision)"
    r"|I('ll|'d| will| would| can| need| recommend| suggest| lean)|reply|either|default)\b"
    r"|请|告诉我|确认|回复|建议|推荐|我(会|将|再|就)",
    re.IGNORECASE,
)
# Courtesy questions, which offer nothing in particular and need no answer, unlike "Want me to fix it?".
_COURTESY = re.compile(
    r"\b(anything else|any (other|more|further) questions|(does|did) (that|this) help|make sense)\b"
    r"|\b(do|know|hear|need|want|like) (any(thing)? )?more( details?)?\W*$|^\W*any questions"
    r"|还有(什么|其他|其它|别的)|还需要(什么|其他|其它|别的)",
    re.IGNORECASE,
)
_RHETORICAL = re.compile(r"\W*(why\b|为什么)", re.IGNORECASE)


def closing_question(message: str) -> tuple[str, list[str]] | None:
    """Gives the end of the message and the choices listed under its question, or None if it asks nothing."""
    prose = _FENCED.sub("    code", message.replace("\r\n", "\n").replace("’", "'")).rstrip()
    lines = prose[-_LONGEST_TAIL:].splitlines()
    options: list[str] = []
    for line in reversed(lines):
        item = _ITEM.fullmatch(line.strip())
        words = _plain(_CODE_OR_ADDRESS.sub("code", item[1] if item else line))
        if marks := list(_QUESTION.finditer(words)):
            asked, rest = words[: marks[-1].end()], words[marks[-1].end() :]
            if _leaves_it_open(rest):
                sentence = _SENTENCE_END.split(asked.rstrip("?？!！"))[-1]
                if _COURTESY.search(sentence) and len(marks) == 1 and not options:
                    continue  # a real question may come before the courtesy
                if options and _RHETORICAL.match(sentence):
                    return None
                # If the question is itself a list item, the choices under it would not answer the other items.
                return _tail(message), [] if item else _offered(options)
        if item and not line.startswith(("  ", "\t")):
            options.insert(0, _plain(item[1]))
        elif not (item or line.startswith(("  ", "\t", "|")) or _leaves_it_open(words)):
            return None
    return None


def _leaves_it_open(words: str) -> bool:
    return bool(_ASIDE.fullmatch(words) or _AWAITS.search(words))


def _plain(text: str) -> str:
    return _MARKUP.sub("", text.strip()).strip()


def _offered(options: list[str]) -> list[str]:
    fit = 2 <= len(options) <= _MOST_OPTIONS and all(0 < len(one) <= _LONGEST_OPTION for one in options)
    return [one for one in dict.fromkeys(options) if fit and one.casefold() != IT_IS_DONE.casefold()]


def _tail(message: str) -> str:
    text = message.strip()
    return text if len(text) <= _LONGEST_TAIL else f"…{text[-_LONGEST_TAIL:]}"
