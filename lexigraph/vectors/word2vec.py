"""Writing vectors in word2vec's text and binary formats."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import smart_open

from lexigraph.core.paths import writing_output

# About 30 MB of text at 300 numbers a row.
_ROWS_AT_ONCE = 10_000


class _Part(NamedTuple):
    names: list[str]
    rows: np.ndarray
    matrix: np.ndarray


def write_word2vec(path: Path, parts: Iterable[tuple[Sequence[str], np.ndarray]], binary: bool | None = None) -> int:
    """Write (words, rows) parts as one table, and return its length. A name with `.bin` is binary unless told.

    Spaces become underscores. When that makes two words equal, the first is kept.
    """
    if binary is None:
        binary = ".bin" in path.suffixes
    written: set[str] = set()
    chosen = [_unwritten(words, matrix, written) for words, matrix in parts]
    width = chosen[0].matrix.shape[1]
    with writing_output(path) as draft, smart_open.open(draft, "wb") as file:
        file.write(f"{len(written)} {width}\n".encode())
        for names, rows, matrix in chosen:
            for start in range(0, len(names), _ROWS_AT_ONCE):
                batch = slice(start, start + _ROWS_AT_ONCE)
                file.write(_lines(names[batch], matrix[rows[batch]], binary))
    return len(written)


def _unwritten(words: Sequence[str], matrix: np.ndarray, written: set[str]) -> _Part:
    """The words whose names are not yet in `written`, which gains them."""
    names = []
    rows = []
    for row, word in enumerate(words):
        name = "_".join(word.split()) or "_"
        if name not in written:
            written.add(name)
            names.append(name)
            rows.append(row)
    return _Part(names, np.array(rows, np.int64), matrix)


def _lines(names: list[str], block: np.ndarray, binary: bool) -> bytes:
    block = block.astype("<f4")
    values = [row.tobytes() for row in block] if binary else rows_as_text(block).cast("binary").to_pylist()
    return b"".join(b"%s %s\n" % (name.encode(), row) for name, row in zip(names, values, strict=True))


def rows_as_text(block: np.ndarray) -> pa.Array:
    """Each row's numbers, in the fewest digits that read back exactly."""
    offsets = np.arange(0, block.size + 1, block.shape[1], dtype=np.int32)
    rows = pa.ListArray.from_arrays(offsets, pa.array(block.ravel()).cast(pa.string()))
    return pc.binary_join(rows, " ")
