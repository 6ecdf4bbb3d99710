"""OVERLAPS edges: the Jaccard overlap of the words in two words' definitions.

A word's search reads only the sets that share an element with its own. So each word has a digest of those sets, and
where that is the same as in an earlier search, so is the answer.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lexigraph.core.graph import Graph, edge_table
from lexigraph.core.hashing import hashes, scrambled
from lexigraph.core.progress import stage
from lexigraph.core.ragged import offsets_of
from lexigraph.search.blocks import Block, join_blocks
from lexigraph.search.jaccard import JaccardIndex
from lexigraph.search.pairs import undirected
from lexigraph.text.word_sets import word_sets

SEARCH = pa.schema(
    {"word": pa.string(), "digest": pa.uint64(), "partners": pa.list_(pa.int32()), "overlaps": pa.list_(pa.float64())}
)
"""A row for each defined word, in sorted order. `partners` are the rows of the words that overlap most with it."""


def search_definitions(definitions: Graph, least: float, cap: int, earlier: pa.Table | None = None) -> pa.Table:
    """For each word, the `cap` words whose definitions overlap most with its own, by at least `least`.

    `earlier` is a search with the same settings. It saves work, and does not change the result.
    """
    words = definitions.keys("Word")
    with stage("Reading definitions"):
        sets, elements = _sets(definitions)
        digests = _digests(sets, words, elements)
    earlier = SEARCH.empty_table() if earlier is None else earlier
    has_answer = pc.is_in(digests, earlier["digest"]).to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(~has_answer).astype(np.int32)
    query, partner, overlap = JaccardIndex(sets).search(sets[rows], least, cap, "Comparing definitions", own_rows=rows)
    reused = _renumbered(earlier.filter(pc.is_in(earlier["digest"], pa.array(digests))), earlier["word"], words)
    start, partner, overlap = join_blocks([(rows[query], partner, overlap), reused])
    order = np.argsort(start, kind="stable")
    offsets = offsets_of(np.bincount(start, minlength=len(words))).astype(np.int32)
    lists = [pa.ListArray.from_arrays(offsets, values[order]) for values in (partner, overlap)]
    return pa.table([words, digests, *lists], schema=SEARCH)


def link_definitions(search: pa.Table, source: str, cap: int) -> Graph:
    """An edge for each pair that either of its words found."""
    words = search["word"].combine_chunks()
    pairs = undirected(_renumbered(search, words, words), len(words), cap)
    edges = edge_table("OVERLAPS", source, pairs.start, pairs.end, weight=pairs.value)
    return Graph.from_words(words, {"OVERLAPS": edges})


def _sets(definitions: Graph) -> tuple[sparse.csr_array, pa.Array]:
    """Each word's set, and the elements. They are sorted, since the search breaks ties by their order."""
    texts = definitions.nodes["Definition"]["text"].combine_chunks()
    sets, elements = word_sets(texts, definitions.matrix("DEFINED_AS"))
    order = pc.sort_indices(elements).to_numpy().astype(np.int64)
    sets = sets[:, order]
    sets.sort_indices()
    return sets, elements.take(order)


def _digests(sets: sparse.csr_array, words: pa.Array, elements: pa.Array) -> np.ndarray:
    """For each word: a hash of itself, and of every word and set that shares an element with it. Sums wrap around."""
    holds = sets.astype(np.uint64)
    own = scrambled(hashes(words.to_pylist()) ^ scrambled(holds @ hashes(elements.to_pylist())))
    by_element = scrambled(holds.T @ own)
    return own + holds @ by_element


def _renumbered(found: pa.Table, old_words: pa.Array | pa.ChunkedArray, words: pa.Array) -> Block:
    """The pairs in some rows of a search over `old_words`, as places in `words`."""
    place = pc.index_in(old_words, words).fill_null(-1).to_numpy()
    lengths = pc.list_value_length(found["partners"]).to_numpy()
    start = np.repeat(pc.index_in(found["word"], words).to_numpy(), lengths)
    return start, place[pc.list_flatten(found["partners"]).to_numpy()], pc.list_flatten(found["overlaps"]).to_numpy()
