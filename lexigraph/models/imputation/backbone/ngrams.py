"""Words as sets of character n-grams."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lexigraph.core.ragged import expand, offsets_of
from lexigraph.vectors.known import Known

# Shorter n-grams match almost any word, and longer ones are broken by a single typo.
SIZES = (3, 4)

# About a million buckets, so that two n-grams of a language rarely share one.
BUCKET_BITS = 20

# Anything longer is an address or a sentence, and its start says enough.
MOST_LETTERS = 60

# 2^64 divided by the golden ratio, the multiplier of Fibonacci hashing.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def letters(folded: str) -> bytes:
    return folded.replace(" ", "")[:MOST_LETTERS].encode(errors="replace")


def letters_of_rows(known: Known) -> list[bytes]:
    """The letters of each row of the table, or none for a row that may not be offered."""
    rows = zip(known.table.index.folds, known.not_offered.tolist(), strict=True)
    return [b"" if not_offered else letters(folded) for folded, not_offered in rows]


def ngrams(words: Sequence[bytes]) -> sparse.csr_array:
    """word × bucket, true for the word's n-grams. `<` and `>` mark its two ends."""
    marked = b"".join(b"<%s>" % word for word in words)
    text = np.frombuffer(marked, np.uint8).astype(np.uint64)
    lengths = np.array([len(word) + 2 for word in words], np.int64)
    word_starts = offsets_of(lengths)[:-1]
    owners = []
    buckets = []
    for size in SIZES:
        owner, starts = expand(word_starts, np.maximum(lengths - size + 1, 0))
        owners.append(owner.astype(np.int32))
        buckets.append(_buckets(text, starts, size))
    cells = (np.concatenate(owners), np.concatenate(buckets))
    return sparse.csr_array((np.ones(len(cells[0]), bool), cells), shape=(len(words), 2**BUCKET_BITS))


def _buckets(text: np.ndarray, starts: np.ndarray, size: int) -> np.ndarray:
    """Pack each n-gram's bytes and its size into one number, and hash that."""
    packed = np.full(len(starts), size << 32, np.uint64)
    for place in range(size):
        packed += text[starts + place] << np.uint64(8 * place)
    hashed = packed * _MULTIPLIER
    return (hashed >> np.uint64(64 - BUCKET_BITS)).astype(np.int32)
