"""What the base model expects in one gap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lexigraph.models.masked_words.backbone.masks import Mask, parse_as_written
from lexigraph.models.masked_words.backbone.reader import Reader
from lexigraph.text.pieces import Pieces

PER_FURTHER_PIECE = 1.5  # In nats. After a word's first piece, the rest is far likelier than it is at the mask.


@dataclass(frozen=True)
class Expected:
    """`plain` has the log-probability of each piece at the mask."""

    plain: np.ndarray
    pieces: Pieces

    @classmethod
    def in_each(cls, texts: Sequence[str], base: Reader) -> list["Expected"]:
        masks = [Mask.first_in(parse_as_written(text, base.pieces), base.pieces) for text in texts]
        rows = {at: row for batch, scores in base.read_masks(masks) for at, row in zip(batch, scores, strict=True)}
        return [cls(rows[at].numpy(), base.pieces) for at in range(len(texts))]

    @property
    def sureness(self) -> float:
        return float(np.exp(self.plain[self.pieces.opens_word].max()))

    def probability(self, spelling: str) -> float:
        """Of all of an answer's pieces at the one mask."""
        return math.exp(self.plain[self.pieces.encode_answers([spelling])[0]].sum())

    def fit(self, spellings: list[str]) -> np.ndarray:
        encoded = [ids or [0] for ids in self.pieces.encode_answers(spellings)]
        return np.array([self.plain[ids[0]] - PER_FURTHER_PIECE * (len(ids) - 1) for ids in encoded])

    def best(self, count: int) -> list[tuple[str, float]]:
        """Its likeliest whole words, with their probabilities."""
        words = np.flatnonzero(self.pieces.opens_word)
        chosen = words[np.argsort(-self.plain[words], kind="stable")[:count]].tolist()
        return [(self.pieces.spell([piece]), math.exp(self.plain[piece])) for piece in chosen]
