"""Comparing texts in English and Chinese without a model: words, and pairs of characters."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

LONGEST_PASSAGE = 1000

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)")
_FILLERS = re.compile(
    r"a|all|always|an|and|are|as|at|be|by|do|does|for|from|i|in|is|it|its|likes?|me|my|of|on|or|our|please"
    r"|prefers?|s|should|that|the|their|they|this|to|use[drs]?|using|wants?|we|when|with|you"
)
_DENIAL = re.compile(r"\b(?:not?|never|avoid\w*|without|dislikes?)\b|n['’]t\b|[不别勿没]|禁止|避免")
_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」|‘(.+)’|(?<!\w)\'(.+)\'(?!\w)')
_NOT_OWN_WORDS = re.compile(r"^(`{3,}).*?^\1|^>[^\n]*", re.DOTALL | re.MULTILINE)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(?:ies|ing|ed|es|(?<!s)s|e|y)$", "", word)


@lru_cache(maxsize=8192)
def terms(text: str) -> tuple[str, ...]:
    found: list[str] = []
    for run, word in _TOKEN.findall(_folded(text)):
        if run:
            found += (run[start : start + 2] for start in range(max(1, len(run) - 1)))
        elif not _FILLERS.fullmatch(word):
            found.append(_stem(word))
    return tuple(found)


def relevance(query: str, texts: Sequence[str]) -> list[float]:
    """Scores each text against the query by BM25, with each term counted once in a text."""
    wanted = frozenset(terms.__wrapped__(query))  # a prompt is long and comes once, so it is not cached
    all_terms = [terms(text) for text in texts]
    shared = [wanted.intersection(one) for one in all_terms]
    counts = Counter(term for one in shared for term in one)
    weights = {term: math.log(1 + (len(texts) - n + 0.5) / (n + 0.5)) for term, n in counts.items()}
    usual_length = max(1.0, sum(map(len, all_terms)) / max(1, len(texts)))
    return [
        math.fsum(weights[term] for term in hits) * 2.2 / (1.3 + 0.9 * len(own) / usual_length)
        for hits, own in zip(shared, all_terms, strict=True)
    ]


@lru_cache(maxsize=1024)
def passages(text: str) -> tuple[str, ...]:
    """Splits a long text, between paragraphs where possible, so that only its best part need be sent."""
    parts = []
    while len(text) > LONGEST_PASSAGE:
        cuts = (text.rfind(gap, 1, LONGEST_PASSAGE) for gap in ("\n#", "\n\n", "\n", "。", " "))
        cut = next((at for at in cuts if at > LONGEST_PASSAGE // 10), LONGEST_PASSAGE - 1)
        cut += not text[cut].isspace()
        parts.append(text[:cut].strip())
        text = text[cut:]
    return tuple(filter(None, [*parts, text.strip()]))


def wording(text: str) -> str:
    """Normalises a text, so that letter case, spacing and the closing stop make no difference."""
    return " ".join(_folded(text).split()).strip(" .!。")


def say_the_same(one: str, other: str) -> bool:
    if wording(one) == wording(other):
        return True
    if _denies(one) != _denies(other) or re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return False
    matcher = SequenceMatcher(None, terms(one), terms(other), autojunk=False)
    return bool(terms(one)) and matcher.quick_ratio() >= 0.8 and matcher.ratio() >= 0.8


def was_stated(text: str, evidence: str, own_words: Iterable[str]) -> bool:
    """Whether the evidence quotes the person, and the text says what the quotation says."""
    said = [
        wording(sentence)
        for words in own_words
        for sentence in re.split(r"\n\s*\n", _NOT_OWN_WORDS.sub("\n\n", words))
    ]
    claimed = set(terms(text))
    for quote in map(wording, [evidence, *map("".join, _QUOTATION.findall(evidence))]):
        covers = claimed and 2 * len(claimed.intersection(terms(quote))) >= len(claimed)
        if covers and any(_is_quoted_fairly(quote, paragraph, _denies(text)) for paragraph in said):
            return True
    return False


def _is_quoted_fairly(quote: str, paragraph: str, as_denial: bool) -> bool:
    """Whether the quotation is in the paragraph, and does not drop a "never" that came before it."""
    before, found, _ = paragraph.partition(quote)
    return bool(found) and _denies(re.split(r"[.,;:!?。]", before)[-1] + quote) == as_denial


def _denies(text: str) -> bool:
    return bool(_DENIAL.search(_folded(text)))
