"""The two ways to answer a sentence: the likeliest words, or scores for words that the user gives."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.models.masked_words.backbone.masks import MOST_MASKS, Sentence
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.whole_words import Filling, Word, best_first, rescore, search
from lexigraph.text.pieces import Pieces

LEAST_BEAM = 8  # With several masks, the best whole filling need not start with the best first word.


def likeliest(
    predictor: Predictor, sentences: list[Sentence], allowed: Sequence[np.ndarray], top: int
) -> list[list[Filling]]:
    """Each sentence's `top` fillings, with one piece for each gap."""
    width = top if all(has_one_gap(tokens, predictor.pieces) for tokens in sentences) else max(top, LEAST_BEAM)
    return [fillings[:top] for fillings in search(predictor, sentences, allowed, width)]


def score_candidates(
    predictor: Predictor, sentences: list[Sentence], candidates: Sequence[str], single_pieces: bool
) -> list[list[Filling]]:
    """Each sentence with each candidate, the best first. All are read together, which batches better."""
    spellings = encode_candidates(candidates, sentences, predictor.pieces, 1 if single_pieces else MOST_MASKS)
    scored = iter(rescore(predictor, [(tokens, (word,)) for tokens in sentences for word in spellings]))
    return [best_first([replace(next(scored), spelling=word) for word in spellings.values()]) for _ in sentences]


def has_one_gap(tokens: Sentence, pieces: Pieces) -> bool:
    return tokens.count(pieces.mask_id) == 1


def encode_candidates(
    candidates: Sequence[str], sentences: list[Sentence], pieces: Pieces, most_pieces: int
) -> dict[Word, str]:
    """Each distinct candidate's pieces, and how the user first spelled it."""
    if not candidates or not all(has_one_gap(tokens, pieces) for tokens in sentences):
        raise InputError(Setting("candidates"), " takes one or more words, for a sentence with one mask.")
    spellings: dict[Word, str] = {}
    for encoded, word in zip(pieces.encode_answers(candidates), candidates, strict=True):
        spellings.setdefault(tuple(encoded), word)
    for ids, word in spellings.items():
        if not is_readable(ids, pieces, most_pieces):
            raise InputError(f"The candidate `{word[:40]}` is {len(ids)} pieces, or unknown ones. Leave it out.")
    return spellings


def is_readable(ids: Sequence[int], pieces: Pieces, most_pieces: int = MOST_MASKS) -> bool:
    return 0 < len(ids) <= most_pieces and bool(pieces.ordinary[list(ids)].all())
