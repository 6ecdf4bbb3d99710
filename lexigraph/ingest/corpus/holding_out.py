"""Which text of a corpus is held out as dev, when its user gives none.

That depends only on which documents the corpus has, so one that grew is split as if it had been read at once.
"""

import zlib

import numpy as np
import pyarrow as pa

from lexigraph.core.graph import among

DEV_SHARE = 0.1

# Enough to stop training by and to score on. Past this, the share falls as the corpus grows: more would only take text
# from the graph's counts.
AMPLE_DEV_SENTENCES = 5_000

# With fewer sentences than this, a tenth is one or none.
FEWEST_TO_SPLIT = 20

# A longer document, such as a book or one of a few abstracts, only lends single sentences.
MOST_SHARE_OF_A_DOCUMENT = 0.02


def text_hash(text: str) -> int:
    return zlib.crc32(text.lower().encode())


def held_out(sentences: pa.Table, documents: pa.Table) -> np.ndarray:
    """Which sentences are dev. They are drawn by a hash of their document or their own, so copies stay together."""
    document = sentences["document"].to_numpy()
    is_train = among(documents["given"], ["train"])[document]
    total = int(is_train.sum())
    if total < FEWEST_TO_SPLIT or among(documents["given"], ["dev"]).any():
        return np.zeros(len(sentences), bool)
    draws = np.array([text_hash(digest) for digest in documents["digest"].to_pylist()])[document]
    lengths = np.bincount(document)[document]
    alone = np.flatnonzero((lengths == 1) | (lengths > MOST_SHARE_OF_A_DOCUMENT * total))
    draws[alone] = [text_hash(text.as_py()) for text in sentences["text"].take(alone)]
    lowest = draws[is_train].min()  # Even a small corpus has some dev text.
    is_dev = is_train & (draws <= max(min(DEV_SHARE, AMPLE_DEV_SENTENCES / total) * 2**32, lowest))
    return is_dev & (is_dev.sum() < total)
