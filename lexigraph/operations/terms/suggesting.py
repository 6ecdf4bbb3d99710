"""What could define a term: the sentences of the documents that are worded as its definition. Nothing is stored."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from lexigraph.core.blocks import HEADING, PARAGRAPH, TERM
from lexigraph.core.entries import Match
from lexigraph.index.index import Index
from lexigraph.index.names import is_common
from lexigraph.text.words import fold

SUGGESTED = 3
MOST_PLACES = 3_000  # Of a common term, an even spread is read.
LEAST_SCORE = 2
_USUAL_WORDS = range(7, 46)
_TERM_OF_A_LIST = 2.5
_RARE = 50  # A list that describes a term with more mentions is mostly one of parameters.
_ODD_LENGTH = -1
_UNDER_ITS_HEADING = 1.5
_IN_THE_TITLE = 0.7
_EARLY = 0.3
_ONLY_OPENS = 0.6
_PARAMETER = -1.6  # "type is an integer" begins in lower case, as a name of code does.
_INDEFINITE = 0.3
_DEFINITE = -1  # "The index is a copy" speaks of one index, where "An index is" speaks of any.

_OPENS = re.compile(r"(?:(?:In|For) [^,]{1,40}, )?(?:(an?|each|every)|(the)(?: term)?)? ?[\"“]?", re.IGNORECASE)
_ASIDE = r"[\"”]?(?: \([^()]*\))?(?:, [^,]{1,60},)? "
_HEDGE = r"(?:\w+ly |just )?"
_AFTER_IT = {
    re.compile(_ASIDE + r"(?:means?|refers? to|denotes?|stands for|(?:is|are) defined as) (?!that)"): 3.5,
    re.compile(
        _ASIDE + rf"(?:is|are) {_HEDGE}(?:an?|any|one) .{{0,50}}?\b(?:that|which|of|for|whose|used|where)\b"
    ): 3.5,
    re.compile(_ASIDE + rf"(?:is|are) {_HEDGE}(?:an?|any|the) "): 3,
    re.compile(_ASIDE + r"are (?!not|also|\w+(?:ed|ly|ble)\b)(?:[\w-]+ ){0,2}\w+s (?:that|which|of|for|used)\b"): 3,
    re.compile(_ASIDE + r"(?:consists? of|represents?|describes?|occurs? when|is when)\b"): 2.3,
    re.compile(
        _ASIDE + r"(?:(?:is|are) used (?:to|for)|allows?|provides?|lets?|specif(?:y|ies)|stores?|contains?)\b"
    ): 1.7,
    re.compile(r"(?::| [—–]) [A-Za-z]"): 2,
}
_NAMES_IT = re.compile(
    r"(?<!-)(?<!its )\b(?:called|known as|termed|referred to as|[Ww]e call (?:this|these|it))(?: an?| the)? [\"“]?$"
)
_ENDS_A_NAME = re.compile(r"[\"”]?(?:[.,;:)]| \(| (?:or|and|because|in|of|is|are|that|which)\b)")
_IS_CALLED = 3.2
_NUMBERING = re.compile(r"[\dA-Z.]*\d\.? ")


@dataclass(frozen=True)
class Suggested:
    """A sentence, with its document's name and id, and its `place` there. A higher `score` is a likelier one."""

    text: str
    document: str | None
    document_id: str | None
    place: int | None
    score: float


@dataclass(frozen=True)
class Suggestions:
    """Each list has the best first. `same_as` are the concepts that a term may be a synonym of."""

    definitions: list[Suggested] = field(default_factory=list)
    same_as: list[Match] = field(default_factory=list)
    parents: list[Match] = field(default_factory=list)


def suggestions_for(index: Index, spellings: Sequence[Sequence[str]]) -> list[Suggestions]:
    """For some terms, each given by its spellings."""
    hits = index.search.find(spellings, MOST_PLACES)
    tokens = index.search.tokens
    places = np.stack([hits.text, tokens.start[hits.first], tokens.end[hits.end - 1]], axis=1)
    bounds = np.searchsorted(hits.word, np.arange(len(spellings) + 1))
    return [
        Suggestions(_defining(index, own[0], places[bounds[at] : bounds[at + 1]])) for at, own in enumerate(spellings)
    ]


def _defining(index: Index, term: str, places: np.ndarray) -> list[Suggested]:
    """A row of `places` has a sentence's number, and the term's start and end in it."""
    text = index.text
    rows = text.sentences.select(["text", "block", "level"]).take(places[:, 0]).to_pylist()
    scores: dict[int, float] = {}
    is_rare = len(places) < _RARE and not is_common(fold(term))
    headed: dict[int, float] = {}
    for (sentence, start, end), row in zip(places.tolist(), rows, strict=True):
        before, after = row["text"][:start], row["text"][end:]
        if row["block"] not in (HEADING, TERM):
            scores[sentence] = max(scores.get(sentence, 0), _by_wording(before, row["text"][start:end], after))
        elif not after and (not before or _NUMBERING.fullmatch(before)) and _begins_its_text(index, sentence + 1):
            headed[sentence + 1] = _TERM_OF_A_LIST if row["block"] == TERM and is_rare else _UNDER_ITS_HEADING
    for sentence, bonus in headed.items():
        if scores.get(sentence) or bonus == _TERM_OF_A_LIST:
            scores[sentence] = scores.get(sentence, 0) + bonus

    found = {}
    for sentence, score in ((sentence, score) for sentence, score in scores.items() if score > 1):
        cited = text.cite(sentence)
        title = text.documents["title"][text.document[sentence]].as_py() or ""
        score += _IN_THE_TITLE * (fold(term) in fold(title)) + _EARLY / (1 + (cited.place or 0) / 10)
        words = cited.sentence or ""
        score += _ODD_LENGTH * (len(words.split()) not in _USUAL_WORDS or not words.endswith((".", ".)", ".”")))
        if score >= LEAST_SCORE:
            found[words] = Suggested(words, cited.document, cited.document_id, cited.place, round(score, 2))
    return sorted(found.values(), key=lambda one: (-one.score, one.text))[:SUGGESTED]


def _begins_its_text(index: Index, sentence: int) -> bool:
    rows = index.text.sentences.slice(sentence, 1).to_pylist()
    return bool(rows) and rows[0]["block"] == PARAGRAPH and rows[0]["place"] > 0


def _by_wording(before: str, spelling: str, after: str) -> float:
    if opening := _OPENS.fullmatch(before):
        best = max((score for pattern, score in _AFTER_IT.items() if pattern.match(after)), default=_ONLY_OPENS)
        is_a_parameter = not before and spelling.isalpha() and spelling.islower()
        return best + _DEFINITE * bool(opening[2]) + _INDEFINITE * bool(opening[1]) + _PARAMETER * is_a_parameter
    return _IS_CALLED if _NAMES_IT.search(before[-30:]) and _ENDS_A_NAME.match(after) else 0
