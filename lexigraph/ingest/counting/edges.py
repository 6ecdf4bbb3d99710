"""A corpus's edges: PMI, TFIDF and NEXT between word pieces, and OCCURS_WITH from words that are split.

For one block of rows, every shard's counts are added up and the strongest pairs are kept. So the counts are exact, and
memory follows the vocabulary and the edge cap.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, edge_table
from lexigraph.core.memory import release_memory
from lexigraph.core.schema import EDGES
from lexigraph.ingest.corpus.splits import Spooled
from lexigraph.ingest.counting import shards
from lexigraph.ingest.counting.kept_pieces import KeptPieces
from lexigraph.ingest.counting.scheduling import Scheduler, constant, merged, task
from lexigraph.ingest.counting.scoring import COSINE, COUNT, PMI, Scoring
from lexigraph.search import pairs
from lexigraph.search.blocks import Block, join_blocks
from lexigraph.search.heap import KEEP_ALL
from lexigraph.text.pieces import Pieces
from lexigraph.text.words import STOP_WORDS

log = logging.getLogger(__name__)

# The edges kept a word when a relation has too many pairs. With BERT's vocabulary, that is at most 20 million in all.
DEFAULT_CAPS = {"PMI": 200, "TFIDF": 50, "NEXT": 200}
# Split words grow with the corpus, to millions, so each keeps only a few edges.
WHOLE_WORD_NEIGHBOURS = 12
# The rows that one task counts. The denser a relation's rows, the fewer fit in memory at once.
_BLOCK_ROWS = {"TFIDF": 128, "PMI": 512, "NEXT": 4_096, "OCCURS_WITH": 16_384, "CO_OCCURS": 16_384}

Count = Callable[..., Any]
"""`count(part, first, last, upper)` gives one shard's counts for a block of rows."""


@dataclass(frozen=True)
class Statistics:
    """`caps` has the edges kept a word, for each relation that was cut."""

    graph: Graph
    tokens: int
    caps: dict[str, int]
    tfidf_over: str


def count_corpus(
    corpus: Spooled,
    pieces: Pieces | KeptPieces,
    source: str,
    window: int,
    cap: int | None,
    scheduler: Scheduler,
    folder: Path,
) -> Statistics:
    """Count the train split. Local shards are kept under `folder`."""
    by_sentence = corpus.mostly_one_document()
    if by_sentence:
        log.warning("One document holds most of the text, so TF-IDF is computed over sentences.")
    plan = _plan(pieces, window, by_sentence, spill=folder if scheduler.is_local else None)
    counter = _Counter(scheduler, plan, corpus.batches("train"), source, cap)
    edges = {"PMI": counter.pmi(), "TFIDF": counter.tfidf(), "NEXT": counter.next()}
    words = counter.whole_words()
    edges["OCCURS_WITH"] = counter.occurs_with(words)
    tfidf_over = "sentences" if plan.by_sentence else "documents"
    return Statistics(Graph.from_words(words, edges), counter.totals.tokens, counter.caps, tfidf_over)


def count_piece_edges(
    sentences: pa.Table, pieces: Pieces, window: int, by_sentence: bool, caps: Mapping[str, int]
) -> dict[str, pa.Table]:
    """PMI, TFIDF and NEXT of sentences that are few enough to count in memory, with texts for their ends."""
    plan = _plan(pieces, window, by_sentence, spill=None)
    batches = sentences.combine_chunks().to_batches()
    edges = {}
    for name, count in (("PMI", _Counter.pmi), ("TFIDF", _Counter.tfidf), ("NEXT", _Counter.next)):
        edges[name] = count(_Counter(Scheduler(), plan, batches, source="", cap=caps.get(name)))
    graph = Graph.from_words(plan.names, edges)
    return {name: graph.keyed(name) for name in edges}


def _plan(pieces: Pieces | KeptPieces, window: int, by_sentence: bool, spill: Path | None) -> shards.Plan:
    return shards.Plan(
        tokenizer=pieces.json,
        names=pa.array(pieces.names),
        usable=pieces.ordinary,
        continues=pieces.continues,
        window=window,
        by_sentence=by_sentence,
        spill=spill,
    )


class _Counter:
    """Tokenises the shards once, and counts one relation at a time from them."""

    def __init__(
        self, scheduler: Scheduler, plan: shards.Plan, batches: list[Any], source: str, cap: int | None
    ) -> None:
        self._scheduler = scheduler
        self._source = source
        self._cap = cap
        self._names = plan.names
        self._usable = plan.usable
        self._plan = constant(plan)
        tokenising = [task(shards.tokenise, constant(batch), self._plan) for batch in batches]
        self._shards = scheduler.keep(tokenising, "Splitting the text into words")
        self._windows = [task(getattr, shard, "windows") for shard in self._shards]
        self.totals: shards.Totals = self._sum(shards.window_totals, self._windows)
        self._present = np.flatnonzero(self.totals.holding)
        self.caps: dict[str, int] = {}

    def pmi(self) -> pa.Table:
        scoring = Scoring(PMI, self._usable, self.totals.holding, self.totals.windows)
        found = self._symmetric("PMI", shards.shared_windows, self._windows, scoring)
        return self._pmi_table("PMI", (found.start, found.end, found.value), scoring)

    def tfidf(self) -> pa.Table:
        lengths = np.sqrt(self._sum(shards.squared_lengths, self._shards))
        scoring = Scoring(COSINE, self._usable, lengths)
        found = self._symmetric("TFIDF", shards.shared_documents, self._shards, scoring)
        cosines = found.value / (lengths[found.start] * lengths[found.end])
        return edge_table("TFIDF", self._source, found.start, found.end, weight=np.minimum(cosines, 1))

    def next(self) -> pa.Table:
        """A cap keeps a word's most frequent followers, and its most frequent predecessors."""
        cap = self._cap or DEFAULT_CAPS["NEXT"]
        keys, times, pair_count = self._adjacent(shards.FOLLOWERS, cap)
        if self._cap or pair_count > pairs.MOST_UNCAPPED_PAIRS:
            self.caps["NEXT"] = cap
            more_keys, more_times, _ = self._adjacent(shards.PREDECESSORS, cap)
            keys = np.concatenate([keys, more_keys])
            times = np.concatenate([times, more_times])
        else:
            keys, times, _ = self._adjacent(shards.FOLLOWERS, KEEP_ALL)
        keys, first = np.unique(keys, return_index=True)
        pair, run = np.divmod(keys, len(shards.NEXT_DISTANCES))
        start, end = np.divmod(pair, len(self._names))
        distance = np.array(shards.NEXT_DISTANCES)[run]
        return edge_table("NEXT", self._source, start, end, distance=distance, count=times[first].astype(np.int64))

    def whole_words(self) -> pa.Array:
        """The pieces, followed by the words that the tokenizer splits."""
        by_shard = [task(shards.split_words, shard, self._plan) for shard in self._shards]
        [split_words] = self._scheduler.compute([merged(shards.union, by_shard)], "Finding whole words")
        return pa.concat_arrays([self._names, split_words.sort()])

    def occurs_with(self, words: pa.Array) -> pa.Table:
        """PMI over whole words, from each word that the tokenizer splits."""
        sent_words = constant(words)
        windowing = [task(shards.word_windows, shard, self._plan, sent_words) for shard in self._shards]
        windows = self._scheduler.keep(windowing, "Counting whole words")
        totals = self._sum(shards.window_totals, windows)
        starts_with_letter = pc.match_substring_regex(words, r"^\p{L}")
        is_stop_word = pc.is_in(words, pa.array(STOP_WORDS))
        usable = pc.and_not(starts_with_letter, is_stop_word).to_numpy(zero_copy_only=False)
        scoring = Scoring(PMI, usable, totals.holding, totals.windows)
        split = np.arange(len(self._names), len(words))
        block, _ = self._strongest("OCCURS_WITH", shards.shared_windows, windows, scoring, split, WHOLE_WORD_NEIGHBOURS)
        start, end, count = block
        order = np.lexsort((end, start))
        return self._pmi_table("OCCURS_WITH", (start[order], end[order], count[order]), scoring)

    def _adjacent(self, direction: int, keep: int) -> tuple[np.ndarray, np.ndarray, int]:
        """Each word's most frequent followers or predecessors, their counts, and how many pairs there are in all.

        An edge is one key made of its start, its end and its distance, so that an edge found both ways can be merged.
        """
        size = len(self._names)
        runs = len(shards.NEXT_DISTANCES)
        scoring = Scoring(COUNT, np.tile(self._usable, runs), np.ones(runs * size))
        count = partial(shards.adjacent, direction=direction)
        (word, column, times), pair_count = self._strongest("NEXT", count, self._shards, scoring, self._present, keep)
        word = word.astype(np.int64)
        run, other = np.divmod(column.astype(np.int64), size)
        pair = word * size + other if direction == shards.FOLLOWERS else other * size + word
        return pair * runs + run, times, pair_count

    def _pmi_table(self, name: str, block: Block, scoring: Scoring) -> pa.Table:
        start, end, count = block
        weight = np.log(count * scoring.total / (scoring.scale[start] * scoring.scale[end]))
        return edge_table(name, self._source, start, end, weight=weight, count=count.astype(np.int64))

    def _sum(self, count: Callable[[Any], Any], parts: list[Any]) -> Any:
        by_shard = [task(count, part) for part in parts]
        [total] = self._scheduler.compute([merged(shards.add, by_shard)], "Counting")
        return total

    def _symmetric(self, name: str, count: Count, parts: list[Any], scoring: Scoring) -> pairs.Pairs:
        """Every pair, unless a cap is given or there are too many: then the pairs among either end's strongest."""
        cap = self._cap or DEFAULT_CAPS[name]
        block, counted_both_ways = self._strongest(name, count, parts, scoring, self._present, cap)
        if self._cap or counted_both_ways > 2 * pairs.MOST_UNCAPPED_PAIRS:
            self.caps[name] = cap
        else:
            block, _ = self._strongest(name, count, parts, scoring, self._present, KEEP_ALL)
        return pairs.undirected(block, len(self._names), self.caps.get(name))

    def _strongest(
        self, name: str, count: Count, parts: list[Any], scoring: Scoring, rows: np.ndarray, keep: int
    ) -> tuple[Block, int]:
        return strongest_pairs(self._scheduler, name, count, parts, scoring, rows, keep)


def strongest_pairs(
    scheduler: Scheduler, name: str, count: Count, parts: list[Any], scoring: Scoring, rows: np.ndarray, keep: int
) -> tuple[Block, int]:
    """The `keep` best pairs of each of `rows` under the relation `name`, and how many pairs they have in all."""
    sent_scoring = constant(scoring)
    upper = keep == KEEP_ALL
    tasks = []
    for first, last in _spans(rows, _BLOCK_ROWS[name]):
        counts = merged(shards.add, [task(count, part, first, last, upper) for part in parts])
        tasks.append(task(Scoring.strongest, sent_scoring, counts, first, keep))
    release_memory()
    blocks, pair_counts = zip(*scheduler.compute(tasks, f"Finding each {EDGES[name].label}"), strict=True)
    release_memory()
    return join_blocks(blocks), sum(pair_counts)


def _spans(rows: np.ndarray, block_rows: int) -> list[tuple[int, int]]:
    """Ranges `[first, last)` that each hold `block_rows` of the sorted `rows`. No rows give one empty range."""
    if len(rows) == 0:
        return [(0, 0)]
    blocks = np.split(rows, range(block_rows, len(rows), block_rows))
    return [(int(block[0]), int(block[-1]) + 1) for block in blocks]
