"""The stored sentences that are most like the gap's, and what they have where the gap is."""

import numpy as np

from lexigraph.index.arrays import best, greatest
from lexigraph.index.terms.numbers import agreement
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor, Support
from lexigraph.models.masked_words.ranker.features import SENTENCES, SIMILAR

SENTENCES_READ = 64
PROPOSED = 32
PER_MATCHED_TOKEN = 3.0  # An occurrence has this many times the say for each token that it shares with the gap.


class SimilarSentences(Extractor):
    source = SENTENCES
    kinds = (SIMILAR,)

    def __init__(self, context: GapContext) -> None:
        super().__init__(context)
        sentences = self.corpus.sentences
        chosen = sentences.most_similar(context.rarest_seen(context.near), SENTENCES_READ)
        owner, forms, beside = sentences.inside(chosen)
        self._sentence = chosen[owner]
        self._similarity = sentences.similarity(context.near, chosen)[owner]
        self._left, self._right = agreement(beside, context.reading.around)
        self._forms, self._place = np.unique(forms, return_inverse=True)
        self._say = self._similarity**2 * PER_MATCHED_TOKEN ** (self._left + self._right)
        self._votes = np.bincount(self._place, self._say, len(self._forms))

    def forms(self) -> np.ndarray:
        terms = self.lexicon.forms.term[self._forms]
        return best(self._forms, self._votes * self.corpus.sections.idf(terms), PROPOSED)

    def columns(self, candidates: Candidates) -> Columns:
        similarity = self._similarity
        size = len(self._forms)
        by_form = {
            "similar_best": 3 * greatest(self._place, similarity, size),
            "similar_sum": np.log1p(10 * np.bincount(self._place, similarity**2, size)),
            "similar_left": 3 * greatest(self._place, similarity * self._left, size),
            "similar_right": 3 * greatest(self._place, similarity * self._right, size),
            "similar_both": 3 * greatest(self._place, similarity * np.sqrt(self._left * self._right), size),
            "similar_vote": 4 * np.sqrt(self._votes / (self._votes.sum() + 0.1)),
        }
        columns: Columns = {name: candidates.by_form(self._forms, values) for name, values in by_form.items()}
        return columns | {"closest_sentence": 2 * similarity.max(initial=0)}

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        rows = np.flatnonzero(self._forms[self._place] == candidates.ids[at])
        if not len(rows):
            return None
        row = rows[self._say[rows].argmax()]
        cited = self.context.text.cite(self._sentence[row])
        return Support(candidates.forms.spelling[at], float(self._similarity[row]), cited)
