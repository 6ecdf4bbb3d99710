"""The two tables of a corpus, as they are read, stored and searched."""

import numpy as np
import pyarrow as pa

SPLITS = ("train", "dev", "test")

SENTENCES = pa.schema(
    {
        "split": "string",
        "document": "int64",  # A row of the documents. A document's sentences lie together, in reading order.
        "text": "string",
        "block": "string",  # The kind of block that the sentence begins. It is null for a block's later sentences.
        "level": "int8",
        "counted": "bool",  # Whether the graph's statistics of word pieces include it.
    }
)

DOCUMENTS = pa.schema(
    {
        "id": "string",
        "name": "string",
        "title": "string",
        "split": "string",
        "given": "string",  # The split that the user gave it, before any dev text was held out.
        "digest": "string",  # Of its text.
        "file": "string",  # Its file's name in the corpus.
        "path": "string",  # Where that file is. It is null if no file has this document any more.
        "stamp": "string",  # A digest of that file, as it was when it was read.
    }
)


def document_bounds(sentences: pa.Table, documents: int) -> np.ndarray:
    """The first sentence of each document, and then the number of sentences."""
    return np.searchsorted(sentences["document"].to_numpy(), np.arange(documents + 1))


def with_column(table: pa.Table, name: str, values: object) -> pa.Table:
    """The table with other values in one of its columns."""
    field = table.schema.field(name)
    column = values if isinstance(values, pa.ChunkedArray | pa.Array) else pa.array(values, field.type)
    return table.set_column(table.column_names.index(name), field, column)
