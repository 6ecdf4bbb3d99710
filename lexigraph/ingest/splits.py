"""A corpus's sentences on disk, each with its split, so that its size does not set the memory that is needed."""

import secrets
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import among
from lexigraph.core.schema import SENTENCE_COLUMNS
from lexigraph.ingest.documents import Document
from lexigraph.ingest.holding_out import FEWEST_TO_SPLIT, HoldOut, text_hash

SPLITS = ("train", "dev", "test")
# A batch is one shard of the count: about 2 million tokens, which take 100 MB there.
CHARACTERS_A_BATCH = 8_000_000

SENTENCES = pa.schema(SENTENCE_COLUMNS.items())
DOCUMENTS = pa.schema([("name", "string"), ("title", "string"), ("split", "string")])

Labelled = Iterable[tuple[str, Document]]


@dataclass(frozen=True)
class Spooled:
    """`sentences` is memory-mapped, in reading order, and each of its batches has whole documents.

    A sentence's `document` is a row of `documents`. A long train document may have dev sentences.
    `holds_out` says that no dev text was given, so that it is held out.
    """

    sentences: pa.Table
    documents: pa.Table
    folder: Path
    holds_out: bool = False

    def batches(self, *splits: str) -> list[pa.RecordBatch]:
        """The sentences of some splits, a batch a shard."""
        path = self.folder / f"batches-{secrets.token_hex(4)}.arrow"
        with pa.ipc.new_file(path, SENTENCES) as writer:
            for batch in self.sentences.to_batches():
                wanted = among(batch["split"], splits)
                if wanted.any():
                    writer.write_batch(batch.filter(wanted))
        return mapped(path).to_batches()

    def count(self, split: str) -> int:
        return int(among(self.sentences["split"], [split]).sum())

    def counts(self) -> dict[str, int]:
        counts = {f"{split} sentences": self.count(split) for split in SPLITS if self.count(split)}
        counts["documents"] = int(among(self.documents["split"], ["train"]).sum())
        return counts

    def mostly_one_document(self) -> bool:
        """Whether one document of several sentences holds over half of the train split's text."""
        is_train = among(self.sentences["split"], ["train"])
        document = self.sentences["document"].to_numpy()[is_train]
        characters = np.bincount(document, pc.utf8_length(self.sentences["text"]).to_numpy()[is_train])
        has_several_sentences = np.bincount(document) > 1
        return bool(characters.max(initial=0, where=has_several_sentences) > characters.sum() / 2)


def spool(documents: Labelled, folder: Path) -> Spooled:
    """Write documents under `folder`. If none is dev, some are held out."""
    corpus = write_documents(documents, folder)
    return corpus if corpus.count("dev") else with_dev(corpus)


def write_documents(documents: Labelled, folder: Path) -> Spooled:
    """Write documents under `folder`, in the splits that they come with."""
    sentences_path = folder / "sentences.arrow"
    documents_path = folder / "documents.arrow"
    written = 0
    with pa.ipc.new_file(sentences_path, SENTENCES) as texts, pa.ipc.new_file(documents_path, DOCUMENTS) as names:
        for shard in _shards(documents):
            splits = pa.array([split for split, _ in shard], pa.string())
            found = [document for _, document in shard]
            owners = np.repeat(np.arange(len(found)), [len(document.sentences) for document in found])
            sentences = [sentence for document in found for sentence in document.sentences]
            texts.write_batch(pa.record_batch([splits.take(owners), owners + written, sentences], SENTENCES))
            columns = [[document.name for document in found], [document.title for document in found], splits]
            names.write_batch(pa.record_batch(columns, DOCUMENTS))
            written += len(found)
    return Spooled(mapped(sentences_path), mapped(documents_path), folder)


def respool(stored: Iterable[pa.RecordBatch], folder: Path, renumber: bool) -> Spooled:
    """A corpus from its stored sentences. Format 1 kept no names, and numbered each split's documents apart.

    With `renumber`, documents get their numbers in the corpus, and names such as `train 12`.
    """
    if renumber:
        rows = (row for batch in stored for row in zip(*batch.to_pydict().values(), strict=True))
        documents = (
            (split, Document.of([text for _, _, text in sentences], f"{split} {number + 1}"))
            for (split, number), sentences in groupby(rows, key=lambda row: row[:2])
        )
        return write_documents(documents, folder)
    path = folder / "sentences.arrow"
    unfinished = pa.RecordBatch.from_pylist([], SENTENCES)
    with pa.ipc.new_file(path, SENTENCES) as writer:
        for batch in stored:
            batch = pa.concat_batches([unfinished, batch])
            documents_of = batch["document"].to_numpy()
            last_begins = int(np.searchsorted(documents_of, documents_of[-1]))
            unfinished = batch.slice(last_begins)
            if last_begins:
                writer.write_batch(batch.slice(0, last_begins))
        writer.write_batch(unfinished)
    return Spooled(mapped(path), DOCUMENTS.empty_table(), folder)


def fold_numbers(train: pa.Table, folds: int) -> np.ndarray:
    """Each sentence's fold, from 0. As for dev, documents stay whole if there are enough, and copies stay together."""
    _, unit_of_sentence = np.unique(train["document"].to_numpy(), return_inverse=True)
    units = [" ".join(texts) for texts in _by_document(train.combine_chunks(), "text")]
    if len(units) < FEWEST_TO_SPLIT:
        unit_of_sentence = np.arange(len(train))
        units = train["text"].to_pylist()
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


def mapped(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def with_dev(corpus: Spooled, earlier: Spooled | None = None) -> Spooled:
    """Hold out some of the train split. `earlier` is the text that came before, which has been split already."""
    rule = HoldOut()
    if earlier:
        for texts, splits in each_document(earlier.sentences):
            if splits[0] != "test":
                rule.judge(texts, stored=[split == "dev" for split in splits])
    held_sentences: list[bool] = []
    held_documents = []
    for texts, splits in each_document(corpus.sentences):
        held = rule.judge(texts) if splits[0] == "train" else [False] * len(texts)
        held_sentences += held
        held_documents.append(all(held))
    sentences = _as_dev(corpus.sentences, held_sentences)
    return replace(corpus, sentences=sentences, documents=_as_dev(corpus.documents, held_documents), holds_out=True)


def _as_dev(rows: pa.Table, held: list[bool]) -> pa.Table:
    splits = pc.if_else(pa.array(held, pa.bool_()), "dev", rows["split"]).combine_chunks()
    return rows.set_column(rows.column_names.index("split"), "split", splits)


def each_document(sentences: pa.Table) -> Iterator[tuple[list[str], list[str]]]:
    """Each document's sentences, and their splits."""
    return zip(_by_document(sentences, "text"), _by_document(sentences, "split"), strict=True)


def _by_document(sentences: pa.Table, column: str) -> Iterator[list[str]]:
    for batch in sentences.to_batches():
        changes = np.diff(batch["document"].to_numpy(), prepend=-1, append=-1)
        values = batch[column].to_pylist()
        for start, end in pairwise(np.flatnonzero(changes).tolist()):
            yield values[start:end]
