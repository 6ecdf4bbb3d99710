"""The runs of tokens that have the shape of a term, and what each one's surroundings say about it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lexigraph.core.ragged import offsets_of
from lexigraph.ingest.mining.tagging import Tagged, among, neighbours, of_next
from lexigraph.text.word_classes import WordClass

MOST_WORDS = 5

# How much a shape looks like a term. These are whole numbers, so that sums are exact in any order.
# Outside prose, a shape counts half.
PLAIN = 20  # Nouns, after any adjectives.
DOUBTFUL = 10  # `autosomal`, `conflict of interest`, `money laundering`, `dilated cardiomyopathy`
UNLIKELY = 4  # `rebalance`

_STARTS = (WordClass.NOUN, WordClass.GERUND, WordClass.ADJECTIVE, WordClass.PARTICIPLE, WordClass.LABEL, WordClass.VERB)
_CONTINUATIONS = (WordClass.NOUN, WordClass.GERUND, WordClass.ADJECTIVE, WordClass.LABEL, WordClass.OF)
_INTRODUCERS = (WordClass.ARTICLE, WordClass.ADJECTIVE, WordClass.VAGUE, WordClass.OF, WordClass.PREPOSITION)
_HEADS = (WordClass.NOUN, WordClass.GERUND, WordClass.LABEL)


@dataclass(frozen=True)
class Spans:
    """Runs of one length. The arrays have an entry for each."""

    length: int
    first: np.ndarray  # Its first token.
    shape: np.ndarray
    whole: np.ndarray  # It is a noun phrase of its own, not a part of one.
    named: np.ndarray  # It has capitals inside a sentence.
    incomplete: np.ndarray  # A preposition or a number follows, as in `presence of` and `Table 2`.
    introduced: np.ndarray  # An article, an adjective or a preposition comes before it.

    @property
    def named_shape(self) -> np.ndarray:
        return self.shape * self.named


def spans(tagged: Tagged) -> Iterator[Spans]:
    classes = tagged.classes
    before, after = neighbours(classes, tagged.continues)
    opens = ~among(before, WordClass.NOUN, WordClass.ADJECTIVE, WordClass.LABEL)
    modifies = (after == WordClass.ADJECTIVE) & among(of_next(after), WordClass.NOUN, WordClass.ADJECTIVE)
    closes = ~among(after, WordClass.NOUN, WordClass.LABEL) & ~modifies
    incomplete = among(after, WordClass.OF, WordClass.PREPOSITION, WordClass.NUMBER)
    introduced = among(before, *_INTRODUCERS)
    ends_compound = ~of_next(tagged.hyphenated)
    ofs = offsets_of(classes == WordClass.OF)
    capitals = offsets_of(tagged.capitalised | (classes == WordClass.OF))
    plurals = offsets_of(tagged.plural)
    hyphens = offsets_of(tagged.hyphenated)

    for length, starts in enumerate(_runs(tagged), start=1):
        is_compound = hyphens[starts + length] - hyphens[starts] == length - 1
        has_of = ofs[starts + length] - ofs[starts]
        ends = starts + length - 1
        shape = _shapes(classes[starts], classes[ends], length, is_compound, has_of)
        shape[(plurals[ends] > plurals[starts]) & (has_of == 0)] //= 3  # In `functions return`, a verb follows.
        shape[~tagged.in_prose[starts]] //= 2
        kept = (shape > 0) & ends_compound[ends]
        first = starts[kept]
        last = ends[kept]
        only_modifies = is_compound[kept] & (length > 1) & ~closes[last]  # As in `row-level lock`.
        named = (capitals[last + 1] - capitals[first] == length) & tagged.continues[first]
        yield Spans(
            length,
            first,
            shape[kept],
            opens[first] & closes[last],
            named,
            incomplete[last] | only_modifies,
            introduced[first],
        )


def _runs(tagged: Tagged) -> Iterator[np.ndarray]:
    """Where the runs of one token start, then those of two, and so on. None starts in the middle of a compound."""
    can_continue = np.append(tagged.continues & among(tagged.classes, *_CONTINUATIONS), False)
    starts = np.flatnonzero(among(tagged.classes, *_STARTS) & ~tagged.hyphenated)
    for length in range(1, MOST_WORDS + 1):
        yield starts
        starts = starts[can_continue[starts + length] & (tagged.classes[starts] != WordClass.VERB)]


def _shapes(first: np.ndarray, last: np.ndarray, length: int, is_compound: np.ndarray, ofs: np.ndarray) -> np.ndarray:
    """From the classes of each run's first and last token. It is 0 for a run that is no term."""
    shape = np.full(len(first), PLAIN, np.int8)
    shape[(first == WordClass.GERUND) | (last == WordClass.GERUND) | (ofs == 1)] = DOUBTFUL
    shape[first == WordClass.PARTICIPLE] = DOUBTFUL
    if length == 1:
        shape[first == WordClass.ADJECTIVE] = DOUBTFUL
        shape[among(first, WordClass.VERB, WordClass.PARTICIPLE)] = UNLIKELY
        shape[first == WordClass.LABEL] = 0
    else:
        shape[~among(last, *_HEADS) | (ofs > 1)] = 0
        shape[(last == WordClass.ADJECTIVE) & is_compound] = DOUBTFUL
    return shape
