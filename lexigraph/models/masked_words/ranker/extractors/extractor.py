"""What the ranker asks of each kind of evidence."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lexigraph.index.text import Citation
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext

Columns = dict[str, np.ndarray | float]
"""Features by name: a value for each candidate, or one for them all."""


class Support(NamedTuple):
    """The fields of a `Reason` that say where to look."""

    word: str
    value: float
    cited: Citation = Citation()
    path: str | None = None
    relation: str | None = None


class Extractor:
    """Its proposals need `source`, and it can cite evidence of `kinds`."""

    source: str
    kinds: tuple[str, ...] = ()

    def __init__(self, context: GapContext) -> None:
        self.context = context
        self.lexicon = context.sources.lexicon
        self.corpus = context.sources.corpus
        self.knowledge = context.sources.knowledge

    def forms(self) -> np.ndarray:
        """The forms of the lexicon that it proposes."""
        return np.zeros(0, np.int64)

    def spellings(self) -> Iterable[str]:
        """The answers that it proposes and the lexicon may lack."""
        return ()

    def columns(self, candidates: Candidates) -> Columns:
        raise NotImplementedError

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        """The strongest example of a kind of evidence for one candidate. `columns` has been called."""
        return None
