"""Comparing words and phrases that the user gives, whatever their lengths.

A product of pieces' probabilities ranks `stethoscope` under `banana`, only because it is longer. So each candidate is
put into the sentence. Its fit is its mean log-probability a piece, plus the log-probability of the sentence's other
words beside it. No candidate's fit depends on the others, so adding one never reorders them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from lexigraph.models.masked_words.backbone.expectation import Expected
from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.models.masked_words.backbone.masks import MOST_MASKS, Mask, Sentence, parse, parse_as_written
from lexigraph.models.masked_words.filling.answers import encode_candidates
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.terms import Choice, TermFiller, prediction_of
from lexigraph.models.masked_words.filling.whole_words import Word, rescore
from lexigraph.models.masked_words.predictions import Prediction
from lexigraph.models.masked_words.ranker.ranking import Ranking
from lexigraph.text.words import STOP_WORDS

WORDS_READ_BACK = 6  # The nearest to the gap. Each costs a pass of the base model for each candidate.


def compare_by_base(base: Predictor, texts: Sequence[str], candidates: Sequence[str]) -> list[list[Prediction]]:
    sentences = [parse_as_written(text, base.pieces) for text in texts]
    spellings = encode_candidates(candidates, sentences, base.pieces, MOST_MASKS)
    found = []
    for expected, fits in zip(Expected.in_each(texts, base), _fits(base, sentences, list(spellings)), strict=True):
        own = map(expected.probability, spellings.values())
        plain = [Prediction(word, one, one, words=[word]) for word, one in zip(spellings.values(), own, strict=True)]
        found.append(with_shares(plain, fits))
    return found


def compare(filler: TermFiller, texts: Sequence[str], candidates: Sequence[str]) -> list[list[Prediction]]:
    """The graph's evidence is added to each fit. A candidate's probability is the one that it has among all answers."""
    pieces = filler.base.pieces
    sentences = [parse(text, pieces) for text in texts]
    spellings = encode_candidates(candidates, sentences, pieces, MOST_MASKS)
    fits = _fits(replace(filler.predictor, prior=None), sentences, list(spellings))
    gaps = [Gap.first_in(text) for text in texts]
    untouched = filler.untouched_scores(gaps)
    found: list[list[Prediction]] = [[] for _ in texts]
    for at, pool in filler.pools(gaps, 0, list(spellings.values())):
        ranking = Ranking(pool, filler.scorer)
        ranking.best(1)
        plain = untouched.get(at, pool.context.plain)
        choices = [
            Choice(
                replace(ranking.explain(row), spelling=word), float(ranking.scores[row]), float(plain[list(ids)].sum())
            )
            for row, (ids, word) in zip(pool.place, spellings.items(), strict=True)
        ]
        found[at] = with_shares(
            [prediction_of([one]) for one in choices], fits[at] + ranking.graph_effect()[pool.place]
        )
    return found


def with_shares(predictions: list[Prediction], scores: np.ndarray) -> list[Prediction]:
    """The best first."""
    shares = softmax(scores).tolist()
    return [replace(predictions[at], share=shares[at]) for at in np.argsort(-scores, kind="stable").tolist()]


def _fits(predictor: Predictor, sentences: list[Sentence], words: list[Word]) -> np.ndarray:
    """Sentence × word. A word's pieces are uncovered from left to right."""
    fillings = rescore(predictor, [(tokens, (word,)) for tokens in sentences for word in words])
    chains = np.array([filling.plain for filling in fillings]).reshape(len(sentences), len(words))
    return chains / [len(word) for word in words] + _read_back(predictor, sentences, words)


def _read_back(predictor: Predictor, sentences: list[Sentence], words: list[Word]) -> np.ndarray:
    """Sentence × word: with the word in the gap, how well the model recovers the words around it, one at a time."""
    pieces = predictor.pieces
    masks = []
    for number, tokens in enumerate(sentences):
        gap = tokens.index(pieces.mask_id)
        content = [
            at
            for at, token in enumerate(tokens)
            if pieces.opens_word[token] and pieces.names[token].lower() not in STOP_WORDS
        ]
        nearest = sorted(content, key=lambda at: abs(at - gap))[:WORDS_READ_BACK]
        for cell, word in enumerate(words, number * len(words)):
            filled = [*tokens[:gap], *word, *tokens[gap + 1 :]]
            masks += [Mask(filled, at if at < gap else at + len(word) - 1, cell).windowed() for at in nearest]
    totals = np.zeros(len(sentences) * len(words))
    for batch, scores in predictor.read_masks(masks):
        for at, row in zip(batch, scores, strict=True):
            totals[masks[at].group] += float(row[masks[at].answer])
    return totals.reshape(len(sentences), len(words))
