"""Known words, made to look like the words that users ask for: defined or not, phrases, short forms, or only used."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.index.words.senses import Sense, Senses
from lexigraph.models.imputation.backbone.held_out import mentioned_rows
from lexigraph.models.imputation.backbone.method import Request
from lexigraph.text.keys import is_short_form
from lexigraph.text.words import fold
from lexigraph.vectors.known import Known

# These keep training to minutes on two cores, however large the table is. The most frequent defined words are taken,
# since their vectors are the best targets.
MOST_CONSIDERED = 400_000
MOST_DEFINED = 115_000
MOST_MENTIONED = 20_000
MOST_UNDEFINED = 35_000
MOST_OTHER_NAMES = 10_000

# A small corpus has few known words, so defined words are also learned from their use in definitions alone.
MOST_BY_USE = 10_000
BY_USE_SHARE = 0.2


class TrainingWords(NamedTuple):
    """Senses, and the row that each should be given."""

    senses: list[Sense]
    rows: np.ndarray


def training_words(lexicon: Lexicon, known: Known, senses: Senses, rng: np.random.Generator) -> TrainingWords:
    table = known.table
    rows = np.flatnonzero(~known.not_offered[:MOST_CONSIDERED])
    is_defined = lexicon.closest([table.words[row] for row in rows.tolist()], lexicon.defined) >= 0
    defined = rows[is_defined][:MOST_DEFINED]
    undefined = rng.permutation(rows[~is_defined])[:MOST_UNDEFINED]
    mentioned = rng.permutation(mentioned_rows(lexicon, known))[:MOST_MENTIONED]
    own_rows = np.unique(np.concatenate([defined, undefined, mentioned]))
    own = [senses.of(Request(table.words[row])) for row in own_rows.tolist()]
    # A short form's row mostly means something else, also where an uncased table has a corpus's `FAP` as `fap`.
    # The network would learn that row by heart, and then give it to the long form.
    symbols = {symbol.lower() for symbol in lexicon.search.symbols()}
    is_word = [not (sense.long_form or is_short_form(sense.word) or sense.word in symbols) for sense in own]
    own_rows = own_rows[np.array(is_word, bool)]
    own = list(compress(own, is_word))

    by_use_rows = rng.permutation(defined)[: min(MOST_BY_USE, int(BY_USE_SHARE * len(defined)))]
    by_use = [Sense(word, mentions=(word,), in_definitions=True) for word in (table.words[row] for row in by_use_rows)]
    others = other_names(lexicon, known, senses, set(rows.tolist()), rng, MOST_OTHER_NAMES)
    return TrainingWords([*own, *by_use, *others.senses], np.concatenate([own_rows, by_use_rows, others.rows]))


def other_names(
    lexicon: Lexicon, known: Known, senses: Senses, targets: Collection[int], rng: np.random.Generator, most: int
) -> TrainingWords:
    """Phrases and short forms, which tables lack. Each should get the vector of a synonym that has no other meaning."""
    concepts = lexicon.concepts
    index = known.table.index
    has_one_meaning = np.bincount(concepts.word)[concepts.word] == 1
    target_of_concept: dict[int, int] = {}
    for node, concept in zip(
        concepts.word[has_one_meaning].tolist(), concepts.concept[has_one_meaning].tolist(), strict=True
    ):
        word = lexicon.words[node]
        if word.isalpha() and not is_short_form(word) and (row := index.find(word)) in targets:
            target_of_concept[concept] = min(row, target_of_concept.get(concept, row))

    found: list[Sense] = []
    rows = []
    for edge in rng.permutation(len(concepts.word)).tolist():
        row = target_of_concept.get(concepts.concept[edge], -1)
        name = lexicon.words[concepts.word[edge]]
        if row < 0 or concepts.rank[edge] > 0 or not (" " in name or is_short_form(name)):
            continue
        synonym = known.table.words[row]
        # With the synonym hidden, "domestic dog" would teach that a phrase's words say little.
        if index.find(name) < 0 and fold(synonym) not in fold(name).split():
            found.append(replace(senses.of(Request(name)), synonym=synonym))
            rows.append(row)
        if len(found) == most:
            break
    return TrainingWords(found, np.array(rows, np.int64))
