"""Masked sentences, and batches of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lexigraph.core.pieces import Pieces

CONTEXT = 126
BATCH_TOKENS = 2_048

Sentence = list[int]


@dataclass(frozen=True, slots=True)
class Mask:
    """A sentence without special tokens, and the position to predict. `group` numbers the sentence."""

    tokens: Sentence
    at: int
    group: int = 0

    @property
    def answer(self) -> int:
        return self.tokens[self.at]

    def windowed(self) -> "Mask":
        """At most `CONTEXT` tokens, with the mask as near the middle as the text allows."""
        start = max(0, min(self.at - CONTEXT // 2, len(self.tokens) - CONTEXT))
        return Mask(self.tokens[start : start + CONTEXT], self.at - start, self.group)


class Batch(NamedTuple):
    """All three are sentences × length."""

    ids: Tensor
    present: Tensor
    masked: Tensor


def encode(sentences: Sequence[str], pieces: Pieces) -> list[Sentence]:
    """Token ids of the sentences that have something to mask."""
    return [tokens for tokens in pieces.encode(sentences) if pieces.ordinary[tokens].any()]


def unseen(sentences: Sequence[Sentence], train: Sequence[Sentence]) -> list[Sentence]:
    """The distinct sentences that are not in `train`, compared as the model sees them."""
    seen = set(map(tuple, train))
    return [list(tokens) for tokens in dict.fromkeys(map(tuple, sentences)) if tokens not in seen]


def sample_masks(sentences: Sequence[Sentence], pieces: Pieces, count: int, rng: np.random.Generator) -> list[Mask]:
    """One random token a sentence, as in the paper, in rounds until there are `count`. No position is drawn twice."""
    order = rng.permutation(len(sentences))[:count]
    left = {int(n): rng.permutation(np.flatnonzero(pieces.ordinary[sentences[n]])).tolist() for n in order}
    masks: list[Mask] = []
    while left and len(masks) < count:
        masks += [Mask(sentences[n], positions.pop(), n).windowed() for n, positions in left.items()]
        left = {n: positions for n, positions in left.items() if positions}
    return masks[:count]


def collate(masks: Sequence[Mask], pieces: Pieces, device: torch.device) -> Batch:
    tokenizer = pieces.tokenizer
    lengths = np.array([len(mask.tokens) + 2 for mask in masks])
    ids = np.full((len(masks), lengths.max()), tokenizer.pad_token_id)
    masked = np.zeros(ids.shape, bool)
    for row, mask in enumerate(masks):
        ids[row, : lengths[row]] = [tokenizer.cls_token_id, *mask.tokens, tokenizer.sep_token_id]
        masked[row, mask.at + 1] = True
    ids[masked] = tokenizer.mask_token_id
    present = np.arange(ids.shape[1]) < lengths[:, None]
    return Batch(*(torch.as_tensor(array, device=device) for array in (ids, present, masked)))


def by_length(masks: Sequence[Mask]) -> Iterator[list[int]]:
    """Positions in `masks`, in batches of similar length, so that little is padding."""
    batch: list[int] = []
    for at in sorted(range(len(masks)), key=lambda at: len(masks[at].tokens)):
        if batch and (len(batch) + 1) * (len(masks[at].tokens) + 2) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch
