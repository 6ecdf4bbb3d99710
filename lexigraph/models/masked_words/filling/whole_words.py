"""Filling gaps with whole words: several pieces for one gap, and several gaps at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from lexigraph.models.masked_words.backbone.masks import Mask, Sentence
from lexigraph.models.masked_words.backbone.reasons import Reason
from lexigraph.models.masked_words.filling.predictor import Predictor, Scores

Word = tuple[int, ...]


@dataclass
class Filling:
    """A word for each gap, with the log-probability of them all. `plain` leaves the prior out.

    `spelling` is how the user wrote a candidate.
    """

    words: tuple[Word, ...]
    score: float = 0.0
    plain: float = 0.0
    reasons: list[Reason] = field(default_factory=list)
    spelling: str = ""


def best_first(fillings: Sequence[Filling]) -> list[Filling]:
    return sorted(fillings, key=lambda filling: -filling.score)


def rescore(predictor: Predictor, asked: Sequence[tuple[Sentence, tuple[Word, ...]]]) -> list[Filling]:
    """Score given words for a sentence's gaps by the chain rule: a mask a piece, uncovered from left to right."""
    mask_id = predictor.pieces.mask_id
    # Words of one length share their first reading, so each reading lists who waits for it, and for which piece.
    waiting: dict[tuple[tuple[int, ...], int], list[tuple[int, int]]] = {}
    for number, (tokens, words) in enumerate(asked):
        row = _a_mask_a_piece(tokens, words, mask_id)
        for word in words:
            for piece in word:
                at = row.index(mask_id)
                waiting.setdefault((tuple(row), at), []).append((number, piece))
                row[at] = piece
    masks = [Mask(list(row), at).windowed() for row, at in waiting]
    waiting_for_mask = list(waiting.values())
    fillings = [Filling(words) for _, words in asked]
    for at, scores in predictor.scores(masks):
        for number, piece in waiting_for_mask[at]:
            fillings[number] = _extend(predictor, fillings[number], scores, piece, fillings[number].words)
    return fillings


def search(
    predictor: Predictor, sentences: Sequence[Sentence], allowed: Sequence[np.ndarray], width: int
) -> list[list[Filling]]:
    """A beam search over each sentence's gaps, one piece a gap. `allowed` says which pieces each sentence may take."""
    mask_id = predictor.pieces.mask_id
    gaps = [[at for at, token in enumerate(tokens) if token == mask_id] for tokens in sentences]
    beams = [[Filling(())] for _ in sentences]
    for turn in range(max(map(len, gaps), default=0)):
        unfinished = [number for number in range(len(sentences)) if turn < len(gaps[number])]
        growing = [(number, filling) for number in unfinished for filling in beams[number]]
        masks = [_next_gap(sentences[number], gaps[number], filling) for number, filling in growing]
        grown: dict[int, list[Filling]] = {number: [] for number in unfinished}
        for at, scores in predictor.scores(masks):
            number, filling = growing[at]
            for piece in _best_pieces(scores, allowed[number], width):
                words, gap = (*filling.words, (piece,)), turn if len(gaps[number]) > 1 else None
                grown[number].append(_extend(predictor, filling, scores, piece, words, gap))
        for number, fillings in grown.items():
            beams[number] = best_first(fillings)[:width]
    return beams


def _extend(
    predictor: Predictor, before: Filling, scores: Scores, piece: int, words: tuple[Word, ...], gap: int | None = None
) -> Filling:
    """`before`, with one more piece chosen."""
    return Filling(
        words,
        score=before.score + float(scores.full[piece]),
        plain=before.plain + float(scores.plain[piece]),
        reasons=before.reasons + [replace(reason, gap=gap) for reason in predictor.reasons(scores, piece)],
    )


def _a_mask_a_piece(tokens: Sentence, words: tuple[Word, ...], mask_id: int) -> Sentence:
    remaining = iter(words)
    row = []
    for token in tokens:
        if token == mask_id:
            row += [mask_id] * len(next(remaining))
        else:
            row.append(token)
    return row


def _next_gap(tokens: Sentence, gaps: list[int], filling: Filling) -> Mask:
    filled = list(tokens)
    for at, (piece,) in zip(gaps, filling.words, strict=False):
        filled[at] = piece
    return Mask(filled, gaps[len(filling.words)]).windowed()


def _best_pieces(scores: Scores, allowed: np.ndarray, count: int) -> list[int]:
    usable = scores.full.masked_fill(torch.as_tensor(~allowed), -torch.inf)
    return usable.topk(min(count, int(allowed.sum()))).indices.tolist()
