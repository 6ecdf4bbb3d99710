"""Choosing the stored sentence that shows a term best."""

import numpy as np

from lexigraph.index.arrays import greatest, places_in
from lexigraph.index.terms.numbers import agreement
from lexigraph.index.text import Citation
from lexigraph.models.masked_words.ranker.context import GapContext

SENTENCES_TRIED = 64
PER_MATCHED_TOKEN = 0.08  # Beside a cosine, so that of two alike sentences the one with the gap's own words wins.


def quote(context: GapContext, term: int, partner: int | None = None, per_token: float = PER_MATCHED_TOKEN) -> Citation:
    """The sentence that has `term` as the gap would, and `partner` in or near it if possible."""
    sentences = context.sources.corpus.sentences
    holding = sentences.postings.passages
    text = context.text
    _, tried = holding.sample(np.array([term]), SENTENCES_TRIED)
    merit = np.zeros(len(tried))
    if partner is not None:
        _, with_partner = holding.sample(np.array([partner]), SENTENCES_TRIED)
        tried = np.concatenate([tried, with_partner[_among(with_partner, holding[term])]])
        same_document = _among(text.document[tried], np.unique(text.document[with_partner]))
        merit = _among(tried, holding[partner]) + same_document.astype(float)
    if not len(tried):
        return Citation()

    owner, forms, beside = sentences.inside(tried)
    is_term = context.sources.lexicon.forms.term[forms] == term
    left, right = agreement(beside[is_term], context.reading.around)
    merit += greatest(owner[is_term], 0.5 + per_token * (left + right), len(tried))  # It may be there only in short.
    chosen = tried[np.argmax(merit + sentences.similarity(context.near, tried))]
    return text.cite(chosen)


def _among(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    return places_in(known, values) < len(known)
