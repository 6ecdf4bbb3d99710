"""The spans of a sentence that someone might ask for: its terms, and its other words."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from lexigraph.index.terms.numbers import UNKNOWN
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.vocabulary import choose
from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.models.masked_words.backbone.reading import Reading
from lexigraph.text.letters import is_alphanumeric


class Kind(IntEnum):
    STOP_WORD = 0
    WORD = 1
    TERM = 2
    FIELD_NAME = 3  # An ontology has it, or the corpus abbreviates it.


class Span(NamedTuple):
    """Characters `start` to `end`, which are the tokens `first` to `last`."""

    start: int
    end: int
    first: int
    last: int
    kind: Kind
    is_common: bool = False


def spans_of(sentence: str, sources: TermIndex) -> list[Span]:
    """Terms do not overlap each other. The words inside them are spans too."""
    lexicon = sources.lexicon
    reading = Reading.of(Gap(sentence + " ", ""), lexicon)
    tokens = reading.tokens
    terms = reading.matches.phrase
    matches = reading.matches[sources.is_field_name(terms) | lexicon.is_mined[terms] | lexicon.is_named[terms]]
    mentions = matches[choose(matches, sources.is_field_name(matches.phrase), len(tokens))]

    found: dict[tuple[int, int], tuple[int, Kind]] = {}
    for token, term in enumerate(reading.own[: reading.gap].tolist()):
        if is_alphanumeric(reading.word(token)[0]):
            found[token, token] = (term, Kind.WORD if lexicon.is_content[term] or term == UNKNOWN else Kind.STOP_WORD)
    mentions = mentions[sources.is_field_name(mentions.phrase) | ~lexicon.is_common[mentions.phrase]]
    kinds = np.where(sources.is_field_name(mentions.phrase), Kind.FIELD_NAME, Kind.TERM)
    for term, first, last, kind in zip(mentions.phrase, mentions.first, mentions.last, kinds, strict=True):
        found[int(first), int(last)] = (term, Kind(kind))
    return [
        Span(int(tokens.start[first]), int(tokens.end[last]), first, last, kind, bool(lexicon.is_common[term]))
        for (first, last), (term, kind) in sorted(found.items())
    ]
