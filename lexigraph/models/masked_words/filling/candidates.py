"""Comparing words and phrases that the user gives, whatever their lengths.

A product of pieces' probabilities ranks `stethoscope` under `banana`, only because it is longer. So unless all are
single pieces, each candidate is put into the sentence. Its score is the sum of three things: its mean log-probability
a piece, the log-probability of the sentence's other words beside it, and the graph's evidence.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import log_softmax, logsumexp

from lexigraph.models.masked_words.backbone.gaps import Gap
from lexigraph.models.masked_words.backbone.masks import MOST_MASKS, Mask, Sentence, parse, parse_as_written
from lexigraph.models.masked_words.facts.mixing import mix
from lexigraph.models.masked_words.filling.answers import encode_candidates
from lexigraph.models.masked_words.filling.predictor import Predictor
from lexigraph.models.masked_words.filling.terms import Choice, TermFiller
from lexigraph.models.masked_words.filling.whole_words import Word, rescore
from lexigraph.models.masked_words.ranker.ranking import Ranking
from lexigraph.text.words import STOP_WORDS

WORDS_READ_BACK = 6  # The nearest to the gap. Each costs a pass of the base model for each candidate.


def compare(filler: TermFiller, texts: Sequence[str], candidates: Sequence[str]) -> list[list[Choice]]:
    """Each text with each candidate, the best first. Together they keep the probability that one pass gives them."""
    pieces = filler.base.pieces
    sentences = [parse(text, pieces) for text in texts]
    spellings = encode_candidates(candidates, sentences, pieces, MOST_MASKS)
    words = list(spellings)
    base = Predictor(filler.base.network, pieces, filler.base.precision)
    own = replace(base, network=filler.predictor.network)
    as_written = [parse_as_written(text, pieces) for text in texts]
    plain = _chains(base, as_written, words)
    fits = None
    if any(len(word) > 1 for word in words):
        chains = plain if own.network is base.network and sentences == as_written else _chains(own, sentences, words)
        fits = chains / [len(word) for word in words] + _read_back(own, sentences, words)

    found: list[list[Choice]] = [[] for _ in texts]
    for at, pool in filler.pools([Gap.first_in(text) for text in texts], 0, list(spellings.values())):
        ranking = Ranking(pool, filler.scorer)
        rows = np.array(pool.place)
        scores = ranking.ranked.copy()
        if fits is not None:
            scores[rows] = log_softmax(fits[at] + ranking.graph_effect()[rows]) + logsumexp(scores[np.unique(rows)])
        scores = mix(pool.facts, pool.candidates.ids, scores).scores
        for row, spelling, by_base in zip(pool.place, spellings.values(), plain[at], strict=True):
            found[at].append(
                Choice(replace(ranking.explain(row), spelling=spelling), float(scores[row]), float(by_base))
            )
    return [sorted(choices, key=lambda choice: -choice.score) for choices in found]


def _chains(predictor: Predictor, sentences: list[Sentence], words: list[Word]) -> np.ndarray:
    """Sentence × word: the log-probability of its pieces, uncovered from left to right."""
    fillings = rescore(predictor, [(tokens, (word,)) for tokens in sentences for word in words])
    return np.array([filling.plain for filling in fillings]).reshape(len(sentences), len(words))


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
