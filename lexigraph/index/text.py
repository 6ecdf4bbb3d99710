"""The sentences of some corpora, and where each one stands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import feather

from lexigraph.core.blocks import PARAGRAPH, TERM
from lexigraph.core.corpus import document_bounds, with_column
from lexigraph.core.graph import Graph, among, node_schema
from lexigraph.core.schema import DOCUMENT

_STORED = {"text": "string", "split": "string", "counted": "bool", "block": "string", "level": "int64"}
_SENTENCES = pa.schema(_STORED | {"document": "int64", "place": "int64"})
FILES = ("sentences.arrow", "documents.arrow")


class Citation(NamedTuple):
    """A sentence, with the user's name for its document, that document's id, and its place there, from 0."""

    document: str | None = None
    sentence: str | None = None
    document_id: str | None = None
    place: int | None = None


@dataclass(frozen=True)
class Text:
    """A sentence's `document` is a row of `documents`, which has the columns of a Document node."""

    sentences: pa.Table
    documents: pa.Table

    @classmethod
    def of(cls, corpora: Iterable[tuple[pa.Table, pa.Table]]) -> "Text":
        """From each corpus's sentences and documents."""
        all_sentences = [_SENTENCES.empty_table()]
        all_documents = [node_schema(DOCUMENT).empty_table()]
        for sentences, documents in corpora:
            document = sentences["document"].to_numpy()
            place = np.arange(len(sentences)) - document_bounds(sentences, len(documents))[document]
            columns = sentences.select(list(_STORED)).columns
            before = sum(map(len, all_documents))
            all_sentences.append(pa.table([*columns, document + before, place], schema=_SENTENCES))
            all_documents.append(documents)
        return cls(pa.concat_tables(all_sentences), pa.concat_tables(all_documents))

    @classmethod
    def of_sentences(cls, train: Sequence[str], dev: Sequence[str] = ()) -> "Text":
        """Each sentence is a document, named by its number. A graph has counted those of `train`."""
        rows = np.arange(len(train) + len(dev))
        splits = ["train"] * len(train) + ["dev"] * len(dev)
        zeros = np.zeros_like(rows)
        columns = [[*train, *dev], splits, rows < len(train), pa.repeat(PARAGRAPH, len(rows)), zeros, rows, zeros]
        sentences = pa.table(columns, schema=_SENTENCES)
        names = [{"name": f"sentence {row + 1}"} for row in rows.tolist()]
        return cls(sentences, pa.Table.from_pylist(names, node_schema(DOCUMENT)))

    @classmethod
    def of_definitions(cls, graph: Graph) -> "Text":
        """Each definition is a document that is named after its source: its word as a term, and then its text.

        Of several words that share a definition, it takes a concept's own label.
        """
        edges = graph.edges["DEFINED_AS"]
        words = graph.keys("Word").take(edges["start"])
        texts = graph.nodes["Definition"]["text"].take(edges["end"]).fill_null("")
        is_synonym = ~among(words, graph.nodes["Concept"]["name"])
        table = pa.table({"word": words, "text": texts, "source": edges["source"], "rank": edges["rank"]})
        keys = [(name, "ascending") for name in ("synonym", "rank", "word", "source", "text")]
        order = pc.sort_indices(table.append_column("synonym", pa.array(is_synonym)), keys).to_numpy()
        table = table.take(order[np.sort(np.unique(edges["end"].to_numpy()[order], return_index=True)[1])])

        document, place = np.divmod(np.arange(2 * len(table)), 2)
        both = pa.chunked_array([*table["word"].chunks, *table["text"].chunks], pa.string())
        blocks = pa.array([TERM, PARAGRAPH]).take(place)
        unused = [pa.repeat("train", len(place)), np.zeros(len(place), bool)]
        columns = [both.take(document + place * len(table)), *unused, blocks, place, document, place]
        nodes = dict.fromkeys(node_schema(DOCUMENT).names, pa.nulls(len(table), pa.string()))
        nodes |= {"name": table["source"], "source": table["source"]}
        return cls(pa.table(columns, schema=_SENTENCES), pa.table(nodes))

    @classmethod
    def load(cls, folder: Path) -> "Text":
        return cls(*(feather.read_table(folder / name) for name in FILES))

    def save(self, folder: Path) -> None:
        for name, table in zip(FILES, (self.sentences, self.documents), strict=True):
            feather.write_feather(table, folder / name, "zstd")

    def __len__(self) -> int:
        return len(self.sentences)

    @cached_property
    def texts(self) -> list[str]:
        return self.sentences["text"].to_numpy().tolist()

    @cached_property
    def document(self) -> np.ndarray:
        return self.sentences["document"].to_numpy()

    def is_in(self, *splits: str) -> np.ndarray:
        return among(self.sentences["split"], splits)

    def is_from(self, corpora: Iterable[str]) -> np.ndarray:
        return among(self.documents["source"], corpora)[self.document]

    def where(self, is_kept: np.ndarray) -> "Text":
        """Documents that keep no sentence are left out too."""
        if is_kept.all():
            return self
        rows, document = np.unique(self.document[is_kept], return_inverse=True)
        return Text(with_column(self.sentences.filter(is_kept), "document", document), self.documents.take(rows))

    def cite(self, sentence: int) -> Citation:
        [row] = self.sentences.slice(sentence, 1).to_pylist()
        [document] = self.documents.slice(row["document"], 1).to_pylist()
        return Citation(document["name"], row["text"], document["id"], row["place"])
