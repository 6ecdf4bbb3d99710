"""Hiding known words, and looking for the true vector of each near its imputed one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexigraph.index.words.lexicon import Lexicon
from lexigraph.models.imputation.backbone.method import Guesses
from lexigraph.vectors.known import Known
from lexigraph.vectors.nearest import QUERIES_AT_ONCE, cosines
from lexigraph.vectors.table import VectorTable, paired_cosines

# A fixed number of rivals keeps scores comparable between large tables.
SEARCHED = 200_000

# A word is recovered if it is in a neighbour list of the usual length.
TOP = 10

# Nobody needs to impute the most frequent words, and most definitions are written with them.
MOST_FREQUENT = 2_000

# A corpus has few of a table's words, and they are the ones most like its terms. So they get up to half of the places.
CORPUS_SHARE = 0.5
MOST_SHARE_OF_A_CORPUS = 0.2


def mentioned_rows(lexicon: Lexicon, known: Known) -> np.ndarray:
    """The known words that a corpus has."""
    rows = known.rows_as_written([word for word in lexicon.search.counts if word[0].isalpha()])
    return np.unique(rows[rows >= 0])


def choose_held_out(lexicon: Lexicon, known: Known, count: int, seed: int, most_share: float = 0.1) -> list[str]:
    """Random words that are defined or that a corpus has, and at most a share of each of the two."""
    words = _eligible(known)
    rng = np.random.default_rng(seed)
    mentioned = np.isin(known.rows(words), mentioned_rows(lexicon, known))
    defined = lexicon.closest(words, lexicon.defined) >= 0
    from_corpus = min(int(CORPUS_SHARE * count), int(MOST_SHARE_OF_A_CORPUS * np.count_nonzero(mentioned)))
    others = np.flatnonzero(defined & ~mentioned)
    from_others = min(count - from_corpus, int(most_share * len(others)))
    chosen = [*rng.permutation(others)[:from_others], *rng.permutation(np.flatnonzero(mentioned))[:from_corpus]]
    return [words[at] for at in rng.permutation(chosen)]


def choose_undefined(lexicon: Lexicon, known: Known, count: int, seed: int) -> list[str]:
    """Random words with no definition, as most words that users ask for are, and at most a tenth of them."""
    words = _eligible(known)
    undefined = np.flatnonzero(lexicon.closest(words, lexicon.defined) < 0)
    chosen = np.random.default_rng(seed).permutation(undefined)[: min(count, len(undefined) // 10)]
    return [words[at] for at in chosen]


def _eligible(known: Known) -> list[str]:
    """A spelling of each word of the searched rows, but the most frequent."""
    table = known.table
    skipped = min(MOST_FREQUENT, len(table) // 5)  # A small table skips only a fifth of its words.
    rows = np.flatnonzero(~known.not_offered[:SEARCHED])[skipped:]
    folds = table.index.folds
    most_frequent_spelling = {folds[row]: table.words[row] for row in reversed(rows.tolist())}
    return list(most_frequent_spelling.values())


@dataclass(frozen=True)
class Recovery:
    """For each word: was there a vector, was the true one among its 10 nearest, and their cosine."""

    found: np.ndarray
    hits: np.ndarray
    cosines: np.ndarray


def recover(table: VectorTable, words: Sequence[str], guesses: Guesses, excluded: np.ndarray) -> Recovery:
    """Rank each word's true vector among the searched rows but the `excluded`. No vector is a miss, and a tie loses."""
    rows = table.index.find_all(words)
    with_truth = np.where(guesses.found, paired_cosines(guesses.vectors, table.matrix[rows]), 0)
    hits = np.zeros(len(words), bool)
    answered = np.flatnonzero(guesses.found)
    for start in range(0, len(answered), QUERIES_AT_ONCE):
        batch = answered[start : start + QUERIES_AT_ONCE]
        for at, rivals in zip(batch, cosines(table, guesses.vectors[batch], SEARCHED), strict=True):
            is_as_near = (rivals >= with_truth[at]) & ~excluded[:SEARCHED]
            if rows[at] < SEARCHED:
                is_as_near[rows[at]] = False
            hits[at] = np.count_nonzero(is_as_near) < TOP
    return Recovery(guesses.found, hits, with_truth)
