"""The files in a corpus's folder."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from lexigraph.store.export.folders import read_table, write_table

SENTENCES_FILE = "sentences.arrow"
FROM_THE_TEXT = ("terms.parquet", "abbreviations.parquet", "candidates.parquet")
"""`link` can make these again. The others are the text itself, its tokenizer, and what its user has removed."""


def read_sentences(folder: Path) -> pa.Table:
    """Memory-mapped, with whole documents in each batch."""
    return pa.ipc.open_file(pa.memory_map(str(folder / SENTENCES_FILE))).read_all()


def read_kept(folder: Path, name: str) -> pa.Table:
    return read_table(folder / f"{name}.parquet")


def write_corpus(folder: Path, sentences: pa.Table, tables: dict[str, pa.Table]) -> None:
    with pa.ipc.new_file(folder / SENTENCES_FILE, sentences.schema) as writer:
        for batch in sentences.to_batches():
            # Arrow pads a slice with the bytes that follow it, which may be of a removed document. A copy has none.
            writer.write_batch(batch.take(np.arange(len(batch))))
    for name, table in tables.items():
        write_table(table, folder / f"{name}.parquet")
