"""A corpus's documents, found by the names that citations give them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexigraph.core.blocks import Block
from lexigraph.core.corpus import document_bounds
from lexigraph.core.graph import among
from lexigraph.index.text import Text
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.corpus_files import read_kept, read_sentences
from lexigraph.store.storage import Snapshot


@dataclass(frozen=True, slots=True)
class Document:
    """`id` is its node's in the graph, `name` the user's own, and `source` its corpus."""

    id: str
    name: str
    title: str | None
    source: str
    split: str


def documents(now: Snapshot, names: Sequence[str] | None) -> list[Document]:
    rows = now.index.whole_text.documents
    if names is not None:
        rows = rows.filter(among(rows["name"], names) | among(rows["id"], names))
    return [Document(**row) for row in rows.to_pylist()]


def blocks_of(now: Snapshot, document: Document) -> list[Block]:
    """None, if it has been removed since."""
    if not documents(now, [document.id]):
        return []
    folder = now.folder(SOURCE_FILES, document.source)
    ids = read_kept(folder, "documents")["id"]
    sentences = read_sentences(folder)
    row = np.argmax(among(ids, [document.id]))
    start, end = document_bounds(sentences, len(ids))[row : row + 2]
    blocks: list[Block] = []
    for sentence in sentences[start:end].to_pylist():
        if sentence["block"]:
            blocks.append(Block(sentence["block"], [], sentence["level"]))
        blocks[-1].sentences.append(sentence["text"])
    return blocks


def sentences_in(now: Snapshot, corpus: str, split: str) -> Text:
    text = now.index.whole_text
    return text.where(text.is_from([corpus]) & text.is_in(split))
