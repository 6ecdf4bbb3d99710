"""A glossary's entries are concepts. Their ids tell them from an ontology's."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_PREFIX = "entry:"
PARENT = "is_a"
RELATED = "related_to"
"""The relations between entries."""


@dataclass(frozen=True)
class Entry:
    """A concept as a glossary has it. `variants` are the documents' other spellings of its names.

    `parents` and `related` have other entries' terms, by their ids.
    """

    id: str
    term: str
    definition: str | None
    synonyms: list[str]
    variants: list[str]
    parents: dict[str, str] = field(default_factory=dict)
    related: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Match:
    """A concept that a text may mean. `concept` is its id, and `score` the chance that it is right."""

    concept: str
    name: str
    score: float


def entry_id(source: str, word: str, sense: int) -> str:
    """`entry:glossary/tuple`, and `entry:glossary/tuple#2` for the word's second sense, which is sense 1."""
    return f"{_PREFIX}{source}/{word}" + (f"#{sense + 1}" if sense else "")


def is_entry(ids: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return pc.starts_with(ids, _PREFIX).to_numpy(zero_copy_only=False)


def is_entry_of(source: str, word: str, concept: str) -> bool:
    """Whether a concept is one of a word's own senses in a source."""
    first = entry_id(source, word, 0)
    return concept == first or (concept.startswith(f"{first}#") and concept[len(first) + 1 :].isdecimal())
