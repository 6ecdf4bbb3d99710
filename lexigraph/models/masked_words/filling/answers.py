"""The two ways to answer a sentence: the likeliest words, or scores for words that the user gives."""

from collections.abc import Sequence

import numpy as np

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.models.masked_words.backbone.masks import MOST_MASKS, Sentence
from lexigraph.models.masked_words.filling.long_words import LongWords, with_text
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.whole_words import (
    Filling,
    Word,
    best_first,
    make_room,
    rescore,
    search,
    total_probability,
)
from lexigraph.text.pieces import Pieces

LEAST_BEAM = 5  # With several masks, the best whole filling need not start with the best first word.


def likeliest(
    predictor: Predictor,
    texts: Sequence[str],
    sentences: list[Sentence],
    allowed: Sequence[np.ndarray],
    top: int,
    long_words: LongWords | None,
) -> list[list[Filling]]:
    """Each sentence's `top` fillings. With `long_words`, a lone gap may also take a word of several pieces."""
    with_one_gap = [at for at, tokens in enumerate(sentences) if has_one_gap(tokens, predictor.pieces)]
    width = top if len(with_one_gap) == len(sentences) else max(top, LEAST_BEAM)
    found, graph_answers = search(predictor, texts, sentences, allowed, width)
    if long_words:
        longer = _long_fillings(
            predictor, long_words, [sentences[at] for at in with_one_gap], [graph_answers[at] for at in with_one_gap]
        )
        for at, fillings in zip(with_one_gap, longer, strict=True):
            found[at] += fillings
            make_room(found[at], total_probability(fillings))
    return [best_first(fillings)[:top] for fillings in found]


def score_candidates(
    predictor: Predictor,
    sentences: list[Sentence],
    candidates: Sequence[str],
    single_pieces: bool,
    long_words: LongWords | None,
) -> list[list[Filling]]:
    """Each sentence with each candidate, the best first."""
    spellings = encode_candidates(candidates, sentences, predictor.pieces, 1 if single_pieces else MOST_MASKS)
    found = _score_words(predictor, sentences, [list(spellings)] * len(sentences))
    for at, tokens in enumerate(sentences):
        if long_words:
            attested = long_words.attested(tokens)
            before = total_probability(found[at])
            found[at] = [with_text(filling, attested) for filling in found[at]]
            make_room(found[at], total_probability(found[at]) - before)
        for filling in found[at]:
            filling.spelling = spellings[filling.words[0]]
    return [best_first(fillings) for fillings in found]


def has_one_gap(tokens: Sentence, pieces: Pieces) -> bool:
    return tokens.count(pieces.mask_id) == 1


def _long_fillings(
    predictor: Predictor, long_words: LongWords, sentences: list[Sentence], graph_answers: list[list[str]]
) -> list[list[Filling]]:
    attested = [long_words.attested(tokens) for tokens in sentences]
    proposed = long_words.propose(predictor, sentences, attested, graph_answers)
    scored = _score_words(predictor, sentences, [sorted(words) for words in proposed])
    return [[with_text(filling, attested[at]) for filling in fillings] for at, fillings in enumerate(scored)]


def _score_words(predictor: Predictor, sentences: list[Sentence], words: list[list[Word]]) -> list[list[Filling]]:
    """Each sentence's own list of words in its one gap. All are read together, which batches better."""
    asked = [(tokens, (word,)) for tokens, own in zip(sentences, words, strict=True) for word in own]
    scored = iter(rescore(predictor, asked))
    return [[next(scored) for _ in own] for own in words]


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
        if not 0 < len(ids) <= most_pieces or not pieces.ordinary[list(ids)].all():
            raise InputError(f"The candidate `{word[:40]}` is {len(ids)} pieces, or unknown ones. Leave it out.")
    return spellings
