"""Counting over the shards, keeping the best candidates, and choosing the terms among them."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.ingest.counting.scheduling import Scheduler, constant, merged, task
from lexigraph.ingest.mining.counts import add, count_shard, part_of, words_of
from lexigraph.ingest.mining.nesting import nested_shares
from lexigraph.ingest.mining.scoring import NESTED_LOSS, Vocabulary, own_odds
from lexigraph.ingest.mining.shapes import UNLIKELY

MOST_ROWS = 200_000
MOST_PARTS = 64
"""There is a part for each shard, so that one is about as large as a shard's candidates, up to this many."""
PARTS_AT_ONCE = 4
EVEN_ODDS = 0.4
"""The product of the factors at which a candidate is as likely to be a term as not."""
LEAST_SCORE = 0.2
FRAGMENT = 0.85
"""A candidate with this share of its occurrences inside one longer candidate is only a piece of that."""
LARGE_CORPUS = 100_000
"""In words. A longer corpus repeats its terms, and what it says once is more often a slip or a passing name."""
TERMS_A_ROOT = 25
"""A vocabulary grows with the root of its text's length (Heaps' law). Only the occurrences of typical words count, so
a general corpus has fewer terms than a technical one of its size."""
NAME_SHARE = 0.6
"""A candidate is a name if this share of its uses as a noun have a capital inside a sentence."""
SCHEMA = pa.schema({"key": pa.string(), "score": pa.float64(), "chosen": pa.bool_(), "is_a_name": pa.bool_()})


def mine(shards: list[Any], scheduler: Scheduler, folder: Path) -> pa.Table:
    """The candidates, best first: each one's `key`, its `score` from 0 to 1, and whether it is `chosen` as a term.

    `shards` are Dask values, each a batch of sentences with `document` and `text`. `folder` is local scratch space.
    """
    if not shards:
        return SCHEMA.empty_table()
    parts = min(len(shards), MOST_PARTS)
    spill = folder if scheduler.is_local else None
    counts = scheduler.keep([task(count_shard, shard, parts, spill) for shard in shards], "Finding terms")
    [words] = scheduler.compute([merged(add, [task(words_of, shard) for shard in counts])], "Counting words")
    vocabulary = Vocabulary.of(words)
    candidates = _best_candidates(counts, parts, vocabulary, scheduler)

    nested = nested_shares(candidates)
    odds = candidates["odds"].to_numpy() * (1 - NESTED_LOSS * nested)
    ranked = candidates.append_column("score", pa.array(odds / (odds + EVEN_ODDS)))
    ranked = ranked.append_column("nested", pa.array(nested))
    ranked = ranked.sort_by([("score", "descending"), ("key", "ascending")])
    is_a_name = ranked["named_shape"].to_numpy() >= NAME_SHARE * ranked["shape"].to_numpy()
    return pa.table([ranked["key"], ranked["score"], _chosen(ranked, vocabulary), is_a_name], schema=SCHEMA)


def _chosen(ranked: pa.Table, vocabulary: Vocabulary) -> np.ndarray:
    is_eligible = ranked["score"].to_numpy() >= LEAST_SCORE
    is_eligible &= ranked["shape"].to_numpy() > UNLIKELY * ranked["count"].to_numpy()  # Not always a verb.
    is_eligible &= ranked["nested"].to_numpy() < FRAGMENT
    if vocabulary.words > LARGE_CORPUS:
        is_eligible &= ranked["count"].to_numpy() > 1
    return is_eligible & (np.cumsum(is_eligible) <= TERMS_A_ROOT * np.sqrt(vocabulary.typical_words))


def _best_candidates(counts: list[Any], parts: int, vocabulary: Vocabulary, scheduler: Scheduler) -> pa.Table:
    """A few parts at a time, so that the many rare phrases are never in memory together."""
    shared = constant(vocabulary)
    best: list[pa.Table] = []
    for first in range(0, parts, PARTS_AT_ONCE):
        numbers = range(first, min(first + PARTS_AT_ONCE, parts))
        sums = [merged(add, [task(part_of, shard, number) for shard in counts]) for number in numbers]
        scored = scheduler.compute([task(_scored, part, shared) for part in sums], "Ranking terms")
        best = [_strongest(pa.concat_tables(best + scored))]
    return best[0]


def _scored(candidates: pa.Table, vocabulary: Vocabulary) -> pa.Table:
    return _strongest(candidates.append_column("odds", pa.array(own_odds(candidates, vocabulary))))


def _strongest(candidates: pa.Table) -> pa.Table:
    if len(candidates) <= MOST_ROWS:
        return candidates
    order = pc.sort_indices(candidates, [("odds", "descending"), ("key", "ascending")])
    return candidates.take(order[:MOST_ROWS])
