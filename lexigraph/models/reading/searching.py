"""Ranking passages, definitions and facts for a text: by their words, and then by a network that reads both."""

from dataclasses import dataclass

import torch

from lexigraph.index.library import Library
from lexigraph.index.passage_index import Passage
from lexigraph.models.reading.facts import facts_of
from lexigraph.models.reading.finding import Found, Query
from lexigraph.models.reading.networks import shared_judge
from lexigraph.models.reading.question import LONGEST, Question
from lexigraph.models.reading.words import Words
from lexigraph.text.pieces import MASK

WORDS_WEIGHT = 6.0
"""Beside the judge's log-odds, for a passage's BM25 score as a share of the best one's."""
FEWEST_JUDGED = 30
ENDS_SHOWN = 8


@dataclass(frozen=True)
class SearchResult:
    """`kind` is `passage`, `definition` or `fact`. For the last two, `document` is the source's name.

    A passage begins at the sentence `place` of the document `document_id`. Its `text` has its headings in front.
    """

    document: str
    text: str
    score: float
    kind: str
    heading: str = ""
    document_id: str | None = None
    place: int | None = None


def judged(query: Query, count: int, device: torch.device) -> list[Found]:
    """The passages that share most words with a query, in the order that the judge and those words give them."""
    found = query.best_passages(count)
    if not found:
        return []
    relevance = shared_judge(device).relevance(query.text, [one.passage.text for one in found]).tolist()
    scored = [
        Found(one.passage, own + WORDS_WEIGHT * one.score / found[0].score, own)
        for one, own in zip(found, relevance, strict=True)
    ]
    return sorted(scored, key=lambda one: -one.score)


def search(library: Library, text: str, top: int, device: torch.device, uses_names: bool = True) -> list[SearchResult]:
    query = Query(Question.of(text).text if MASK.search(text) else text[-LONGEST:], library, uses_names)
    results = [_result(one.passage, one.score) for one in judged(query, max(top, FEWEST_JUDGED), device)]
    if facts := facts_of(query, library.thesaurus):
        relevance = shared_judge(device).relevance(query.text, [fact.sentence for fact in facts]).tolist()
        for fact, own in zip(facts, relevance, strict=True):
            score = own + WORDS_WEIGHT * query.share_of(Words(fact.sentence).stems_within())
            results.append(SearchResult(fact.source, fact.in_full(ENDS_SHOWN), score, "fact", fact.subject))
    return sorted(results, key=lambda result: -result.score)[:top]


def _result(passage: Passage, score: float) -> SearchResult:
    cited = passage.lines[0].cited
    place = cited.place if cited.document_id else None
    heading = " > ".join(passage.headings)
    return SearchResult(cited.document or "", passage.text, score, passage.kind, heading, cited.document_id, place)
