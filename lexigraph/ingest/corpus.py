"""Corpora: documents of sentences, in a train, a dev and maybe a test split."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import column_name, empty, files_in, json_objects, lines, malformed, stem, suffix
from lexigraph.ingest.sentences import split_sentences
from lexigraph.ingest.tables import Table, open_table

Document = list[str]
Splits = dict[str, list[Document]]

TEXTS = ("sentence", "text", "abstract", "body", "content", "document", "review", "comment", "message")
TABLES, JSON_LINES, PLAIN = (".tsv", ".csv"), (".jsonl", ".ndjson"), (".txt", ".text", ".md", "")
DEV_SHARE, MOST_DEV_SENTENCES, FEWEST_TO_SPLIT = 0.1, 5_000, 20
_SPLITS = {"train": "train", "dev": "dev", "valid": "dev", "validation": "dev", "test": "test"}
_ABOUT = re.compile(r"readme|licen[sc]e|copying", re.IGNORECASE)


def read_corpus(paths: Sequence[Path], text_column: str | None = None) -> Splits:
    """Read files and folders. Files named train, dev and test, in a folder or given together, are those splits.

    A document is a line of a text file that is named itself, a whole text file found in a folder, or a row.
    """
    splits: Splits = {"train": [], "dev": [], "test": []}
    given_together = any(path.is_file() and stem(path).lower() == "train" for path in paths)
    for path in paths:
        files = _corpus_files(path) if path.is_dir() else [path]
        named = [file for file in files if file.parent == path and stem(file).lower() in _SPLITS]
        laid_out = any(stem(file).lower() == "train" for file in named)
        found = 0
        for file in named if laid_out else files:
            split = _SPLITS.get(stem(file).lower(), "train") if laid_out or given_together else "train"
            documents = [d for d in _documents(file, text_column, path.is_dir() and not laid_out) if d]
            splits[split] += documents
            found += len(documents)
        if not found:
            raise empty(path, "text")
    return splits


def hold_out_dev(documents: list[Document]) -> tuple[list[Document], list[Document]]:
    """Split into train and dev by a hash of the text, so that copies fall on the same side.

    Whole documents are held out if there are enough, else sentences. A tiny corpus is all train.
    """
    total = sum(map(len, documents))
    if total < FEWEST_TO_SPLIT:
        return documents, []
    share = min(DEV_SHARE, MOST_DEV_SENTENCES / total)
    if len(documents) >= FEWEST_TO_SPLIT:
        held = _lowest_hashes((" ".join(document) for document in documents), share)
        train = [document for document, out in zip(documents, held, strict=True) if not out]
        return train, [document for document, out in zip(documents, held, strict=True) if out]
    sentences = [sentence for document in documents for sentence in document]
    dev = dict.fromkeys(s for s, out in zip(sentences, _lowest_hashes(sentences, share), strict=True) if out)
    train = [[sentence for sentence in document if sentence not in dev] for document in documents]
    return [document for document in train if document], [[sentence] for sentence in dev]


def sentence_table(splits: Splits) -> pa.Table:
    rows = [
        (split, number, sentence)
        for split, documents in splits.items()
        for number, document in enumerate(documents)
        for sentence in document
    ]
    return pa.table(dict(zip(("split", "document", "text"), map(list, zip(*rows, strict=True)), strict=True)))


def _lowest_hashes(texts: Iterable[str], share: float) -> np.ndarray:
    hashes = np.array([zlib.crc32(text.lower().encode()) for text in texts])
    return hashes < np.sort(hashes)[max(1, int(share * len(hashes)))]


def _corpus_files(folder: Path) -> list[Path]:
    readable = TABLES + JSON_LINES + PLAIN
    files = [file for file in files_in(folder) if suffix(file) in readable and not _ABOUT.fullmatch(stem(file))]
    if not files:
        raise InputError(f"`{folder}` holds no .txt, .md, .tsv, .csv or .jsonl file. Check the path.")
    return files


def _documents(path: Path, text_column: str | None, whole_file: bool) -> Iterator[Document]:
    names = (column_name(text_column),) if text_column else TEXTS
    texts: Iterable[str]
    if suffix(path) in JSON_LINES:
        texts = _json_texts(path, names)
    elif suffix(path) in TABLES or text_column:
        texts = _table_texts(path, names)
    else:
        texts = (line for _, line in lines(path))
        texts = ["\n".join(texts)] if whole_file else texts
    return map(split_sentences, texts)


def _json_texts(path: Path, names: tuple[str, ...]) -> Iterator[str]:
    for number, record in json_objects(path):
        name = next((name for name in names if name in record), None)
        if name is None:
            found = ", ".join(record)
            raise InputError(f"`{path}`, line {number}, has no text (found: {found}). Name it with `--text-column`.")
        if not isinstance(record[name], str | None):
            raise malformed(path, number, f"`{name}` is not text")
        yield record[name] or ""


def _table_texts(path: Path, names: tuple[str, ...]) -> Iterator[str]:
    # Commas in a .tsv file without tabs are the text's own.
    table = open_table(path, names)
    if table and not table.header and suffix(path) == ".tsv" and table.separator != "\t":
        table = open_table(path, names, separators="\t") if _wordiest(table) is None else table
    if table is None:
        return
    column = table.column(names) if table.header or names != TEXTS else _wordiest(table)
    if column is None:
        raise table.lacks("text", "--text-column")
    rows = table.rows()
    if not table.header and _has_unknown_header(table, column):
        next(rows)
    yield from (cells[column] for _, cells in rows)


def _wordiest(table: Table) -> int | None:
    """In a table without known column names, the one column of running text."""
    spaces = np.array([sum(row[c].count(" ") for row in table.sample if c < len(row)) for c in range(table.width)])
    return int(spaces.argmax()) if table.width == 1 or spaces.max() > 0.8 * spaces.sum() else None


def _has_unknown_header(table: Table, column: int) -> bool:
    first, *rest = table.sample
    return (
        column < len(first)
        and " " not in first[column]
        and table.width > 1
        and not any(cell[:1].isdigit() for cell in first)
        and bool(rest)
    )
