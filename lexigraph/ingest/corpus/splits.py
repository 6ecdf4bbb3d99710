"""A corpus's sentences on disk, each with its split, so that its size does not set the memory that is needed."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.corpus import DOCUMENTS, SENTENCES, SPLITS, document_bounds, with_column
from lexigraph.core.graph import among
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.holding_out import FEWEST_TO_SPLIT, held_out, text_hash

# A batch is one shard of the count: about 2 million tokens, which take 100 MB there.
CHARACTERS_A_BATCH = 8_000_000

Labelled = Iterable[tuple[str, Document]]


@dataclass(frozen=True)
class Spooled:
    """`sentences` is memory-mapped, and each of its batches has whole documents. `folder` is scratch space."""

    sentences: pa.Table
    documents: pa.Table
    folder: Path

    def batches(self, *splits: str) -> list[pa.RecordBatch]:
        """The sentences of some splits, a batch a shard."""
        wanted = (batch.filter(among(batch["split"], splits)) for batch in self.sentences.to_batches())
        return _written(filter(len, wanted), self.folder).to_batches()

    def characters(self) -> np.ndarray:
        """Of each sentence."""
        return pc.utf8_length(self.sentences["text"]).to_numpy()

    def texts_of(self, documents: np.ndarray) -> list[str]:
        """The sentences of the documents that are marked."""
        return self.sentences["text"].filter(documents[self.sentences["document"].to_numpy()]).to_pylist()

    def count(self, split: str) -> int:
        return int(among(self.sentences["split"], [split]).sum())

    def counts(self) -> dict[str, int]:
        counts = {f"{split} sentences": self.count(split) for split in SPLITS if self.count(split)}
        counts["documents"] = int(among(self.documents["split"], ["train"]).sum())
        return counts | {"Document": len(self.documents)}

    def mostly_one_document(self) -> bool:
        """Whether one document of several sentences holds over half of the train split's text."""
        is_train = among(self.sentences["split"], ["train"])
        document = self.sentences["document"].to_numpy()[is_train]
        characters = np.bincount(document, self.characters()[is_train])
        has_several_sentences = np.bincount(document) > 1
        return bool(characters.max(initial=0, where=has_several_sentences) > characters.sum() / 2)


def spool(documents: Labelled, folder: Path) -> Spooled:
    """Write documents under `folder`, in the order and the splits that they come with. They have no ids yet."""
    tables = [DOCUMENTS.empty_table()]

    def batches() -> Iterator[pa.RecordBatch]:
        for shard in _shards(documents):
            rows = [
                (split, number, sentence, None if at else block.kind, block.level, False)
                for number, (split, document) in enumerate(shard, sum(map(len, tables)))
                for block in document.blocks
                for at, sentence in enumerate(block.sentences)
            ]
            tables.append(pa.Table.from_pylist([_row(split, document) for split, document in shard], DOCUMENTS))
            yield pa.record_batch([list(column) for column in zip(*rows, strict=True)], SENTENCES)

    return Spooled(_written(batches(), folder), pa.concat_tables(tables), folder)


def _row(split: str, document: Document) -> dict[str, str | None]:
    """The digest leaves white space out, since another format may cut the same text into other sentences."""
    digest = hashlib.blake2b("".join("".join(document.sentences).split()).encode(), digest_size=8).hexdigest()
    return vars(document) | {"split": split, "given": split, "digest": digest}


def arranged(*parts: tuple[Spooled, np.ndarray]) -> Spooled:
    """One corpus of the documents that are marked in some: in the order of their files' names, with dev held out."""
    folder = parts[0][0].folder
    documents = pa.concat_tables(corpus.documents for corpus, _ in parts)
    sentences = pa.concat_tables(corpus.sentences for corpus, _ in parts)
    lengths = np.concatenate([np.diff(document_bounds(c.sentences, len(c.documents))) for c, _ in parts])
    bounds = np.append(0, np.cumsum(lengths))
    rows = np.flatnonzero(np.concatenate([is_kept for _, is_kept in parts]))
    rows = rows[pc.sort_indices(documents["file"].take(rows)).to_numpy()]
    sizes = np.diff(np.append(0, np.cumsum(pc.utf8_length(sentences["text"]).to_numpy()))[bounds])[rows]

    def batches() -> Iterator[pa.RecordBatch]:
        for first, last in pairwise(_changes((np.cumsum(sizes) - sizes) // CHARACTERS_A_BATCH)):
            own = rows[first:last]
            runs = pairwise(_changes(own - np.arange(len(own))))
            shard = pa.concat_tables(sentences[bounds[own[start]] : bounds[own[end - 1] + 1]] for start, end in runs)
            shard = with_column(shard, "document", np.repeat(np.arange(first, last), lengths[own]))
            yield from shard.combine_chunks().to_batches()

    return _with_dev(Spooled(_written(batches(), folder), documents.take(rows), folder))


def _changes(values: np.ndarray) -> list[int]:
    """Where each run of equal values begins, and then where the last one ends."""
    return [*np.flatnonzero(np.diff(values, prepend=values[:1] - 1)).tolist(), len(values)]


def _with_dev(corpus: Spooled) -> Spooled:
    document = corpus.sentences["document"].to_numpy()
    is_dev = held_out(corpus.sentences, corpus.documents)
    is_all_dev = np.bincount(document, ~is_dev, len(corpus.documents)) == 0
    given = corpus.documents["given"].combine_chunks()
    return replace(
        corpus,
        sentences=with_column(corpus.sentences, "split", pc.if_else(is_dev, "dev", given.take(document))),
        documents=with_column(corpus.documents, "split", pc.if_else(is_all_dev, "dev", given)),
    )


def fold_numbers(train: pa.Table, folds: int) -> np.ndarray:
    """Each sentence's fold, from 0. As for dev, documents stay whole if there are enough, and copies stay together."""
    _, unit_of_sentence = np.unique(train["document"].to_numpy(), return_inverse=True)
    texts = train["text"].to_pylist()
    by_document = groupby(zip(unit_of_sentence.tolist(), texts, strict=True), itemgetter(0))
    units = [" ".join(text for _, text in own) for _, own in by_document]
    if len(units) < FEWEST_TO_SPLIT:
        unit_of_sentence = np.arange(len(train))
        units = texts
    _, ranks = np.unique([text_hash(unit) for unit in units], return_inverse=True)
    return ranks[unit_of_sentence] % folds


def _shards(documents: Labelled) -> Iterator[list[tuple[str, Document]]]:
    shard = []
    characters = 0
    for split, document in documents:
        if document.sentences:
            shard.append((split, document))
            characters += sum(map(len, document.sentences))
        if characters >= CHARACTERS_A_BATCH:
            yield shard
            shard = []
            characters = 0
    if shard:
        yield shard


def _written(batches: Iterable[pa.RecordBatch], folder: Path) -> pa.Table:
    path = folder / f"sentences-{secrets.token_hex(4)}.arrow"
    with pa.ipc.new_file(path, SENTENCES) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
