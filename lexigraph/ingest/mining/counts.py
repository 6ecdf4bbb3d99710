"""Counting one shard's words and candidates.

Every count is a whole number that depends on one sentence or one document, so shards add up the same in any order.
"""

import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.ingest.mining.shapes import Spans, spans
from lexigraph.ingest.mining.tagging import tag
from lexigraph.text.code import without_addresses
from lexigraph.text.tokens import tokenise
from lexigraph.text.word_classes import WordClass


@dataclass(frozen=True)
class Stored:
    """A table in a file, or in memory on a cluster, whose workers spill their own."""

    place: Path | pa.Table

    @classmethod
    def of(cls, table: pa.Table, folder: Path | None) -> "Stored":
        if folder is None:
            return cls(table)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file, pa.ipc.new_file(file, table.schema) as out:
            out.write_table(table)
        return cls(Path(file.name))

    def read(self) -> pa.Table:
        if not isinstance(self.place, Path):
            return self.place
        with pa.OSFile(str(self.place)) as file:
            return pa.ipc.open_file(file).read_all()


@dataclass(frozen=True)
class Counts:
    words: Stored
    parts: list[Stored]  # The candidates. A key is in the same part in every shard, so parts are summed one by one.


def count_shard(batch: pa.RecordBatch, parts: int, folder: Path | None) -> Counts:
    texts = without_addresses(batch["text"].to_pylist())
    tokens = tokenise(texts)
    tagged = tag(texts, tokens)
    keys = pa.array(tokens.keys, pa.string())
    word_counts = np.bincount(tokens.key[tagged.classes != WordClass.MARK], minlength=len(keys))
    words = pa.table({"key": keys, "count": word_counts}).filter(word_counts > 0)

    documents = _numbered(batch["document"].to_numpy())[tokens.text]
    hashes = np.array([zlib.crc32(key.encode()) for key in tokens.keys], np.int64)
    tables = [_count_spans(found, tokens.key, documents, keys, hashes) for found in spans(tagged)]
    candidates = pa.concat_tables(tables)
    part = candidates["hash"].to_numpy() % parts
    candidates = candidates.drop_columns("hash")
    stored = [Stored.of(candidates.filter(part == number), folder) for number in range(parts)]
    return Counts(Stored.of(words, folder), stored)


def _count_spans(found: Spans, key: np.ndarray, documents: np.ndarray, keys: pa.Array, hashes: np.ndarray) -> pa.Table:
    """A row for each distinct run. `key` and `documents` have an entry a token, `keys` and `hashes` one a key."""
    candidate = np.zeros(len(found.first), np.int64)
    for step in range(found.length):
        candidate = _numbered(candidate * len(keys) + key[found.first + step])
    count = np.bincount(candidate)
    example = np.zeros(len(count), np.int64)
    example[candidate] = found.first
    words = [key[example + step] for step in range(found.length)]
    in_documents = pc.unique(documents[found.first] * len(count) + candidate).to_numpy() % max(len(count), 1)
    columns = {
        "key": pc.binary_join_element_wise(*map(keys.take, words), " "),
        "hash": sum(hashes[word] for word in words),
        "count": count,
        "documents": np.bincount(in_documents),
    }
    for name in ("shape", "whole", "named", "named_shape", "incomplete", "introduced"):
        columns[name] = np.bincount(candidate, getattr(found, name)).astype(np.int64)
    return pa.table(columns)


def _numbered(values: np.ndarray) -> np.ndarray:
    """Each value as a number from 0, the same for equal values."""
    return pa.array(values).dictionary_encode().indices.to_numpy().astype(np.int64)


def words_of(counts: Counts) -> pa.Table:
    return counts.words.read()


def part_of(counts: Counts, number: int) -> pa.Table:
    return counts.parts[number].read()


def add(*tables: pa.Table) -> pa.Table:
    """The sum of each column, by key."""
    table = pa.concat_tables(tables)
    names = table.column_names[1:]
    sums = table.group_by("key", use_threads=False).aggregate([(name, "sum") for name in names])
    return sums.rename_columns(["key", *names])
