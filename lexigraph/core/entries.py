"""A glossary's entries are concepts. Their ids tell them from an ontology's."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PREFIX = "entry:"


def entry_id(source: str, word: str, sense: int) -> str:
    """`entry:glossary/tuple`, and `entry:glossary/tuple#2` for the word's second sense, which is sense 1."""
    return f"{_PREFIX}{source}/{word}" + (f"#{sense + 1}" if sense else "")


def is_entry(ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return pc.starts_with(ids, _PREFIX).to_numpy(zero_copy_only=False)
