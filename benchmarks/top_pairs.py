"""Keeping each row's strongest pairs, beside sparse-dot-topn. Times are CPU seconds."""

import statistics
import time
from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from benchmarks.measure import Inputs
from lexigraph import DEFAULT_BASE
from lexigraph.ingest.corpus.reader import read_corpus
from lexigraph.ingest.counting import shards
from lexigraph.ingest.counting.edges import DEFAULT_CAPS
from lexigraph.ingest.counting.scoring import COSINE, Scoring
from lexigraph.ingest.published.nltk_data import find_nltk_corpus
from lexigraph.search.blocks import join_blocks, run_blocks
from lexigraph.search.pairs import BLOCK_ROWS
from lexigraph.text.pieces import Pieces

CAP = DEFAULT_CAPS["TFIDF"]
SHARDS = 4


def tfidf(_: Inputs) -> None:
    """Each piece's 50 highest TF-IDF cosines over Brown's documents, from one shard and from four.

    The library picks the top while it multiplies. Over shards it can only add up each shard's own top, which loses
    pairs, so it is scored on how many of its picks are as strong as the true 50th.
    """
    pieces = Pieces(DEFAULT_BASE)
    documents = read_corpus([find_nltk_corpus("brown")])["train"]
    whole = _shard(documents, pieces)
    parts = [_shard(documents[at::SHARDS], pieces) for at in range(SHARDS)]
    lengths = np.sqrt(shards.squared_lengths(whole))
    usable = pieces.ordinary & (lengths > 0)
    scale = sparse.diags_array(np.divide(1, lengths, out=np.zeros(len(lengths)), where=usable))
    scoring = Scoring(COSINE, usable, lengths)

    def ours(parts: list[shards.Shard]) -> sparse.csr_array:
        def in_block(first: int, last: int):
            counts = shards.add(*(shards.shared_documents(part, first, last, False) for part in parts))
            return scoring.strongest(counts, first, CAP)[0]

        start, end, count = join_blocks(list(run_blocks(in_block, len(pieces), BLOCK_ROWS, "")))
        return sparse.csr_array((count / (lengths[start] * lengths[end]), (start, end)), shape=scale.shape)

    def library(parts: list[shards.Shard]) -> sparse.csr_array:
        units = [sparse.csr_matrix(scale @ part.terms) for part in parts]
        tops = [sp_matmul_topn(unit, unit.T.tocsr(), CAP + 1) for unit in units]  # One more, for the row itself.
        total = sparse.csr_array(shards.add(*tops))
        return total - sparse.diags_array(total.diagonal())

    exact = ours([whole])
    assert (exact != ours(parts)).nnz == 0
    for name, given in (("one shard", [whole]), (f"{SHARDS} shards", parts)):
        took = _cpu_seconds(ours, given)
        theirs = _cpu_seconds(library, given)
        right = _share_right(library(given), exact, scale @ whole.terms)
        print(
            f"{name}: ours {took:.1f} s, {took / theirs:.1f}x the time of sparse-dot-topn ({theirs:.1f} s), "
            f"which finds {right:.1%} of the strongest pairs"
        )


def _shard(documents: list[list[str]], pieces: Pieces) -> shards.Shard:
    plan = shards.Plan(pieces.json, pa.array(pieces.names), pieces.ordinary, pieces.continues, 20, False, None)
    rows = [{"document": number, "text": text} for number, document in enumerate(documents) for text in document]
    return shards.tokenise(pa.RecordBatch.from_pylist(rows), plan)


def _share_right(found: sparse.csr_array, exact: sparse.csr_array, unit: sparse.csr_array) -> float:
    """The share of each row's best picks whose true cosine reaches its weakest exact one, so that ties count."""
    vectors = unit.toarray()
    right = 0
    for row in np.flatnonzero(np.diff(exact.indptr)):
        wanted = exact.data[exact.indptr[row] : exact.indptr[row + 1]]
        cells = slice(found.indptr[row], found.indptr[row + 1])
        picks = found.indices[cells][np.argsort(-found.data[cells])[: len(wanted)]]
        right += np.count_nonzero(vectors[picks] @ vectors[row] >= wanted.min() - 1e-9)
    return right / exact.nnz


def _cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return statistics.median(times)
