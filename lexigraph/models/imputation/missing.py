"""The words and terms of a text that a table lacks."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from lexigraph.index.phrases import Matches
from lexigraph.index.search import TextSearch
from lexigraph.text.keys import is_short_form, without_possessive
from lexigraph.text.tokens import Tokens
from lexigraph.text.words import STOP_WORDS, fold, tidy
from lexigraph.vectors.known import Known

MOST_EXAMPLES = 30  # Enough for a mean of contexts to settle.


@dataclass(frozen=True)
class MissingWord:
    """`word` is its most frequent spelling, and `examples` are sentences that have it.

    `variants` are its other spellings in the text that the table lacks.
    """

    word: str
    count: int
    examples: tuple[str, ...]
    variants: tuple[str, ...] = ()


def find_missing(
    sentences: Sequence[str],
    terms: Sequence[MissingWord],
    known: Known,
    min_count: int,
    set_aside: Callable[[list[str]], set[str]],
) -> list[MissingWord]:
    """Most frequent first. `set_aside` picks the spellings whose rows mean something else.

    A term that is a short form is listed whenever the table lacks its capitals, since a program will ask for those.
    """
    exact = known.table.index.exact
    in_terms = {spelling for term in terms for spelling in (term.word, *term.variants)}
    tidied = list(map(tidy, sentences))
    search = TextSearch.of(pa.array(tidied, pa.string()))
    counts = _count_words(tidied, search.tokens)
    families: dict[tuple[str, bool], list[str]] = {}
    for word, _ in counts.most_common():
        if word not in in_terms and (word.lower() not in STOP_WORDS or is_short_form(word)):
            means_the_same = (fold(word), is_short_form(word) and known.row(word) >= 0)
            families.setdefault(means_the_same, []).append(word)
    words = [
        MissingWord(spellings[0], sum(counts[spelling] for spelling in spellings), (), tuple(spellings[1:]))
        for spellings in families.values()
    ]

    frequent = [found for found in (*terms, *words) if found.count >= min_count]
    other_sense = set_aside([found.word for found in frequent if known.row(found.word) >= 0])
    missing = []
    for found in frequent:
        word = found.word
        lacks_capitals = word in in_terms and is_short_form(word) and word not in exact
        lacks_row = known.row(word) < 0 and word.lower() not in STOP_WORDS
        is_phrase_spelled_otherwise = " " in word and word.replace(" ", "_") not in exact
        if lacks_row or lacks_capitals or is_phrase_spelled_otherwise or word in other_sense:
            missing.append(found)
    return sorted(_with_examples(missing, search, sentences, known), key=lambda found: -found.count)


def _count_words(sentences: list[str], tokens: Tokens) -> Counter[str]:
    """A word starts with a letter, and keeps its hyphens. "isn't" is none, and "dog's" counts as "dog"."""
    is_joined = (tokens.before == ord("-")) & (tokens.start == np.roll(tokens.end, 1) + 1)
    first = np.flatnonzero(~is_joined)
    written = Matches(first, first, np.append(first, len(tokens))[1:] - 1).spellings(sentences, tokens)
    counts: Counter[str] = Counter()
    for spelling, count in Counter(written).items():
        form = without_possessive(spelling)
        if form[0].isalpha() and "'" not in form and "’" not in form:
            counts[form] += count
    return counts


def _with_examples(
    missing: list[MissingWord], search: TextSearch, sentences: Sequence[str], known: Known
) -> list[MissingWord]:
    mentions = search.find([(found.word, *found.variants) for found in missing], MOST_EXAMPLES)
    examples: list[dict[str, None]] = [{} for _ in missing]
    for word, text in zip(mentions.word.tolist(), mentions.text.tolist(), strict=True):
        examples[word][sentences[text]] = None
    exact = known.table.index.exact
    return [
        replace(found, examples=tuple(own), variants=tuple(other for other in found.variants if other not in exact))
        for found, own in zip(missing, examples, strict=True)
    ]
