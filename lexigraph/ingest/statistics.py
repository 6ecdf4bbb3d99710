"""A corpus's edges: PMI, TFIDF and NEXT between word pieces, and OCCURS_WITH from words that are split."""

import logging
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lexigraph.core import pairs
from lexigraph.core.graph import Graph, edge_table
from lexigraph.core.pieces import CONTINUATION, Pieces
from lexigraph.core.progress import stage
from lexigraph.core.ragged import rank_within
from lexigraph.core.words import STOP_WORDS
from lexigraph.ingest.corpus import Document
from lexigraph.ingest.windows import Windows

log = logging.getLogger(__name__)

DEFAULT_CAPS = {"PMI": 200, "TFIDF": 50, "NEXT": 200}
WHOLE_WORD_NEIGHBOURS = 12
NEXT_DISTANCES = (1, 2)


@dataclass(frozen=True)
class Statistics:
    """`caps` has the edges kept a word, for each relation that was cut."""

    graph: Graph
    tokens: int
    caps: dict[str, int]
    tfidf_over: str


def count_corpus(documents: list[Document], pieces: Pieces, source: str, window: int, cap: int | None) -> Statistics:
    with stage("Tokenising"):
        ids, offsets = pieces.encode_flat([sentence for document in documents for sentence in document])
    size, usable = len(pieces), pieces.ordinary
    sentence = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    document = np.repeat(np.arange(len(documents)), [len(d) for d in documents])[sentence]

    windows = Windows(ids, offsets, size, window, usable)
    pmi = pairs.symmetric_pairs(windows.positive_pairs, size, "PMI", cap, DEFAULT_CAPS["PMI"])
    by_sentence = len(offsets) - 1 > len(documents) and np.bincount(document, minlength=1).max() > len(ids) / 2
    if by_sentence:
        log.warning("One document holds most of the text, so TF-IDF is computed over sentences.")
    tfidf = tfidf_pairs(ids, sentence if by_sentence else document, usable, cap)
    following, next_cap = next_edges(ids, sentence, usable, source, cap)
    words, whole_word = whole_word_edges(ids, offsets, pieces, source, window)

    weights = windows.pmi(pmi.start, pmi.end, pmi.value)
    edges = {
        "PMI": edge_table("PMI", source, pmi.start, pmi.end, weight=weights, count=pmi.value.astype(np.int64)),
        "TFIDF": edge_table("TFIDF", source, tfidf.start, tfidf.end, weight=np.minimum(tfidf.value, 1)),
        "NEXT": following,
        "OCCURS_WITH": whole_word,
    }
    caps = {name: kept for name, kept in (("PMI", pmi.cap), ("TFIDF", tfidf.cap), ("NEXT", next_cap)) if kept}
    return Statistics(Graph.from_words(words, edges), len(ids), caps, "sentences" if by_sentence else "documents")


def tfidf_pairs(ids: np.ndarray, document: np.ndarray, usable: np.ndarray, cap: int | None) -> pairs.Pairs:
    """Cosines of tokens' TF-IDF rows. A token's idf scales its whole row, so it cancels and only counts remain."""
    keep = usable[ids]
    shape = (len(usable), int(document.max(initial=0)) + 1)
    counts = sparse.csr_array((np.ones(keep.sum(), np.float32), (ids[keep], document[keep])), shape=shape)
    return pairs.row_cosines(counts, "TF-IDF", cap, DEFAULT_CAPS["TFIDF"])


def next_edges(
    ids: np.ndarray, sentence: np.ndarray, usable: np.ndarray, source: str, cap: int | None
) -> tuple[pa.Table, int | None]:
    """Ordered pair counts within a sentence. A cap keeps a word's most frequent followers and predecessors."""
    found = []
    for distance in NEXT_DISTANCES:
        before, after = ids[:-distance], ids[distance:]
        keep = (sentence[:-distance] == sentence[distance:]) & usable[before] & usable[after]
        keys, counts = np.unique(before[keep].astype(np.int64) * len(usable) + after[keep], return_counts=True)
        found.append(np.stack([*np.divmod(keys, len(usable)), np.full(len(keys), distance), counts]))
    rows = np.concatenate(found, axis=1)
    if cap is None and rows.shape[1] > pairs.MOST_UNCAPPED_PAIRS:
        cap = DEFAULT_CAPS["NEXT"]
    if cap is not None:
        rows = rows[:, (rank_within(rows[0], rows[3]) < cap) | (rank_within(rows[1], rows[3]) < cap)]
    return edge_table("NEXT", source, rows[0], rows[1], distance=rows[2], count=rows[3]), cap


def whole_word_edges(
    ids: np.ndarray, offsets: np.ndarray, pieces: Pieces, source: str, window: int
) -> tuple[pa.Array, pa.Table]:
    """PMI over whole words, from each word that the tokenizer splits to its strongest neighbours.

    Returns the pieces followed by those words, and the edges, whose endpoints index that list.
    """
    names = pa.array(pieces.names)
    texts = pc.replace_substring_regex(names, f"^{CONTINUATION}(.)", r"\1")
    alphanumeric = pc.utf8_is_alnum(texts).to_numpy(zero_copy_only=False)
    begins = ~(pieces.continues[ids] & np.roll(alphanumeric[ids], 1))
    begins[offsets[:-1][np.diff(offsets) > 0]] = True
    starts = np.flatnonzero(begins)
    spelled = pc.binary_join(pa.LargeListArray.from_arrays(np.append(starts, len(ids)), texts.take(ids)), "")
    words = pc.unique(pa.concat_arrays([names, spelled]))
    word_ids = pc.index_in(spelled, words).to_numpy()
    usable = pc.and_not(pc.match_substring_regex(words, r"^\p{L}"), pc.is_in(words, pa.array(STOP_WORDS)))
    windows = Windows(
        word_ids, np.searchsorted(starts, offsets), len(words), window, usable.to_numpy(zero_copy_only=False)
    )

    def split_words_only(first: int, last: int, keep: int) -> pairs.Block:
        return windows.positive_pairs(len(names) + first, len(names) + last, keep)

    blocks = pairs.run_blocks(split_words_only, len(words) - len(names), WHOLE_WORD_NEIGHBOURS, "Whole words", 2048)
    start, end, count = pairs.join_blocks(list(blocks))
    weight = windows.pmi(start, end, count)
    return words, edge_table("OCCURS_WITH", source, start, end, weight=weight, count=count.astype(np.int64))
