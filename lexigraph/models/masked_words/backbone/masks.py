"""Masked sentences, and batches of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lexigraph.core.errors import InputError
from lexigraph.text.pieces import MASK, Pieces

SPECIAL_TOKENS = 2  # The model reads one before each sentence and one after it.
CONTEXT = 128 - SPECIAL_TOKENS  # BERT was mostly pretrained on 128 tokens, and more cost more than they tell.
MOST_MASKS = 20  # Each mask is one more pass of the beam search.

Sentence = list[int]


@dataclass(frozen=True, slots=True)
class Mask:
    """A sentence without special tokens, and the position to predict. `group` numbers the sentence."""

    tokens: Sentence
    at: int
    group: int = 0

    @classmethod
    def first_in(cls, tokens: Sentence, pieces: Pieces) -> "Mask":
        """The first gap of a parsed sentence, with as much of the sentence as the model reads."""
        return cls(tokens, tokens.index(pieces.mask_id)).windowed()

    @classmethod
    def of_text(cls, text: str, pieces: Pieces) -> "Mask":
        """The first gap of a user's text."""
        return cls.first_in(parse(text, pieces), pieces)

    @property
    def answer(self) -> int:
        return self.tokens[self.at]

    @property
    def before(self) -> Sentence:
        return self.tokens[: self.at]

    @property
    def after(self) -> Sentence:
        return self.tokens[self.at + 1 :]

    def hidden(self, pieces: Pieces) -> Sentence:
        """The sentence as the model reads it."""
        return [*self.before, pieces.mask_id, *self.after]

    def windowed(self) -> "Mask":
        """At most `CONTEXT` tokens, with the mask as near the middle as the text allows."""
        start = max(0, min(self.at - CONTEXT // 2, len(self.tokens) - CONTEXT))
        return Mask(self.tokens[start : start + CONTEXT], self.at - start, self.group)


class Batch(NamedTuple):
    """All three are sentences × length. `present` is false for padding, and `masked` is true at mask tokens."""

    ids: Tensor
    present: Tensor
    masked: Tensor


def cost(tokens: Sentence) -> int:
    """How many tokens the model reads for a sentence."""
    return len(tokens) + SPECIAL_TOKENS


def encode(sentences: Sequence[str], pieces: Pieces) -> list[Sentence]:
    """Token ids of the sentences that have something to mask."""
    return [tokens for tokens in pieces.encode(sentences) if pieces.ordinary[tokens].any()]


def parse(text: str, pieces: Pieces) -> Sentence:
    """A user's text in the pieces that a corpus sentence would have, with a word's pieces replaced by each mask."""
    first, *rest = between_masks(text)
    return _join([*pieces.encode([first]), *map(pieces.encode_after_gap, rest)], pieces.mask_id)


def parse_as_written(text: str, pieces: Pieces) -> Sentence:
    """A user's text as the `transformers` pipeline reads it. For BERT's word pieces, this equals `parse`."""
    parts = between_masks(text)
    mask_token = pieces.tokenizer.backend.get_added_tokens_decoder()[pieces.mask_id]
    if mask_token.lstrip:
        parts[:-1] = [part.rstrip() for part in parts[:-1]]
    if mask_token.rstrip:
        parts[1:] = [part.lstrip() for part in parts[1:]]
    return _join(pieces.encode_as_written(parts), pieces.mask_id)


def between_masks(text: str) -> list[str]:
    """The parts of a text around its masks. One with no mask, or too many, is refused."""
    parts = MASK.split(text)
    count = len(parts) - 1
    if not 1 <= count <= MOST_MASKS:
        raise InputError(
            f"`{text[:60]}` has {count} masks. Write [MASK] for a word to predict, up to {MOST_MASKS} times. "
            "A question needs no mask, unless reading is turned off."
        )
    return parts


def _join(parts: list[Sentence], mask_id: int) -> Sentence:
    tokens = list(parts[0])
    for part in parts[1:]:
        tokens += [mask_id, *part]
    return tokens


def unseen(sentences: Sequence[Sentence], train: Sequence[Sentence]) -> list[Sentence]:
    """The distinct sentences that are not in `train`, compared as the model sees them."""
    seen = set(map(tuple, train))
    distinct = dict.fromkeys(map(tuple, sentences))
    return [list(tokens) for tokens in distinct if tokens not in seen]


def sample_masks(sentences: Sequence[Sentence], pieces: Pieces, count: int, rng: np.random.Generator) -> list[Mask]:
    """One random token a sentence, as in the paper, in rounds until there are `count`. No position is drawn twice."""
    undrawn = {}
    for number in rng.permutation(len(sentences))[:count].tolist():
        maskable = np.flatnonzero(pieces.ordinary[sentences[number]])
        undrawn[number] = rng.permutation(maskable).tolist()
    masks: list[Mask] = []
    while undrawn and len(masks) < count:
        for number, positions in undrawn.items():
            masks.append(Mask(sentences[number], positions.pop(), number).windowed())
        undrawn = {number: positions for number, positions in undrawn.items() if positions}
    return masks[:count]


def collate(rows: Sequence[Sentence], pieces: Pieces, device: torch.device) -> Batch:
    """`rows` hold the mask token wherever a prediction is wanted."""
    first, last, padding = (pieces.tokenizer.ids[role] for role in ("cls", "sep", "pad"))
    lengths = np.array([cost(row) for row in rows])
    ids = np.full((len(rows), lengths.max()), padding)
    for at, row in enumerate(rows):
        ids[at, : lengths[at]] = [first, *row, last]
    return Batch(
        ids=torch.as_tensor(ids, device=device),
        present=torch.as_tensor(np.arange(ids.shape[1]) < lengths[:, None], device=device),
        masked=torch.as_tensor(ids == pieces.mask_id, device=device),
    )


def by_length(rows: Sequence[Sentence], most_tokens: int) -> Iterator[list[int]]:
    """Positions in `rows`, in batches of similar length, so that little is padding."""
    batch: list[int] = []
    for at in sorted(range(len(rows)), key=lambda at: len(rows[at])):
        if batch and (len(batch) + 1) * cost(rows[at]) > most_tokens:
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch
