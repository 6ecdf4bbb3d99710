"""A corpus's sentences on disk, by split, so that its size does not set the memory that is needed."""

import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from lexigraph.core.schema import SENTENCE_COLUMNS
from lexigraph.ingest.corpus import Document

DEV_SHARE, MOST_DEV_SENTENCES, FEWEST_TO_SPLIT = 0.1, 5_000, 20
CHARACTERS_A_BATCH = 8_000_000

Labelled = Iterable[tuple[str, Document]]


@dataclass(frozen=True)
class Spooled:
    """`sentences` is memory-mapped. Each of its batches has whole documents of one split."""

    sentences: pa.Table
    counts: dict[str, int]
    mostly_one_document: bool

    def batches(self, split: str) -> list[pa.RecordBatch]:
        return [batch for batch in self.sentences.to_batches() if batch["split"][0].as_py() == split]


def spool(documents: Labelled, folder: Path) -> Spooled:
    """Write documents under `folder`. If none is dev, some are held out."""
    found = _write(documents, folder / "read.arrow")
    total = found.counts.get("train sentences", 0)
    if "dev sentences" in found.counts or total < FEWEST_TO_SPLIT:
        return found
    return _write(_with_dev(found, min(DEV_SHARE, MOST_DEV_SENTENCES / total)), folder / "split.arrow")


def _with_dev(corpus: Spooled, share: float) -> Labelled:
    """Hold out documents if there are enough, else sentences, by a hash, so that copies fall on the same side."""
    whole = corpus.counts["documents"] >= FEWEST_TO_SPLIT
    units = (text for document in _documents(corpus, "train") for text in ([" ".join(document)] if whole else document))
    hashes = np.array(array("I", (zlib.crc32(text.lower().encode()) for text in units)))
    held = iter(hashes < np.sort(hashes)[max(1, int(share * len(hashes)))])
    dev: dict[str, None] = {}
    for document in _documents(corpus, "train"):
        if whole:
            yield "dev" if next(held) else "train", document
        else:
            dev |= {sentence: None for sentence in document if next(held)}
            yield "train", [sentence for sentence in document if sentence not in dev]
    yield from (("dev", [sentence]) for sentence in dev)
    yield from (("test", document) for document in _documents(corpus, "test"))


def _documents(corpus: Spooled, split: str) -> Iterator[Document]:
    for batch in corpus.batches(split):
        starts = np.flatnonzero(np.diff(batch["document"].to_numpy(), prepend=-1, append=-1)).tolist()
        texts = batch["text"].to_pylist()
        yield from (texts[start:end] for start, end in pairwise(starts))


def _write(documents: Labelled, path: Path) -> Spooled:
    waiting: dict[str, tuple[list[int], list[str]]] = {split: ([], []) for split in ("train", "dev", "test")}
    sentences, numbers, characters, unwritten = (Counter[str]() for _ in range(4))
    longest, schema = 0, pa.schema(SENTENCE_COLUMNS.items())
    with pa.ipc.new_file(path, schema) as writer:

        def flush(split: str) -> None:
            owners, texts = waiting[split]
            if texts:
                writer.write_batch(pa.record_batch([pa.repeat(split, len(texts)), owners, texts], schema))
            waiting[split], unwritten[split] = ([], []), 0

        for split, document in documents:
            size = sum(map(len, document))
            waiting[split][0].extend([numbers[split]] * len(document))
            waiting[split][1].extend(document)
            numbers[split] += bool(document)
            sentences[split] += len(document)
            characters[split] += size
            unwritten[split] += size
            longest = max(longest, size * (split == "train" and len(document) > 1))
            if unwritten[split] >= CHARACTERS_A_BATCH:
                flush(split)
        for split in waiting:
            flush(split)
    counts = {f"{split} sentences": sentences[split] for split in waiting if sentences[split]}
    table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
    return Spooled(table, counts | {"documents": numbers["train"]}, longest > characters["train"] / 2)
