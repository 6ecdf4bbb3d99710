"""Filling gaps without the ranker: for the base model, for the paper's model, and for `--pieces`."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from lexigraph.models.masked_words.backbone.masks import Sentence, parse, parse_as_written
from lexigraph.models.masked_words.filling.answers import has_one_gap, likeliest, score_candidates
from lexigraph.models.masked_words.filling.candidates import compare_by_base, with_shares
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.whole_words import Filling, rescore
from lexigraph.models.masked_words.predictions import GUESS, PREDICTED, Prediction
from lexigraph.text.pieces import CONTINUATION, Pieces


def fill_by_pieces(
    ours: Predictor | None,
    base: Predictor,
    texts: Sequence[str],
    top: int,
    candidates: Sequence[str] | None,
    single_pieces: bool,
) -> list[list[Prediction]]:
    """Without `ours`, the answers are the base model's. For one mask, those are the `transformers` pipeline's."""
    if ours is None and candidates is not None and not single_pieces:
        return compare_by_base(base, texts, candidates)
    pieces = base.pieces
    as_written = [parse_as_written(text, pieces) for text in texts]
    sentences = [parse(text, pieces) for text in texts] if ours else as_written
    predictor = ours or base
    if candidates is None:
        usual = pieces.ordinary if single_pieces else pieces.ordinary & ~np.char.startswith(pieces.names, CONTINUATION)
        every = np.ones(len(pieces), bool)
        allowed = [every if ours is None and has_one_gap(tokens, pieces) else usual for tokens in sentences]
        found = likeliest(predictor, sentences, allowed, top)
    else:
        found = score_candidates(predictor, sentences, candidates, single_pieces)
    if predictor.network is not base.network or sentences != as_written:
        _score_with_base(base, as_written, found)

    answers = []
    for fillings in found:
        own = []
        for filling in fillings:
            words = _spelled(filling, pieces, ours is None, single_pieces)
            is_raised = predictor.network is not base.network or any(reason.effect > 0 for reason in filling.reasons)
            probabilities = math.exp(filling.score), math.exp(filling.plain)
            basis = PREDICTED if is_raised else GUESS
            own.append(Prediction(" ".join(words), *probabilities, filling.reasons, words, basis=basis))
        answers.append(own if candidates is None else with_shares(own, np.array([one.score for one in fillings])))
    return answers


def _spelled(filling: Filling, pieces: Pieces, is_base: bool, single_pieces: bool) -> list[str]:
    if filling.spelling:
        return [filling.spelling]
    if is_base:
        return [pieces.decode(piece) for (piece,) in filling.words]
    if single_pieces:
        return [pieces.names[piece] for (piece,) in filling.words]
    return [pieces.spell(word) for word in filling.words]


def _score_with_base(base: Predictor, sentences: list[Sentence], found: list[list[Filling]]) -> None:
    """Set each filling's `plain` to the untouched model's score."""
    asked = [(tokens, filling.words) for tokens, row in zip(sentences, found, strict=True) for filling in row]
    for filling, rescored in zip(chain.from_iterable(found), rescore(base, asked), strict=True):
        filling.plain = rescored.score
