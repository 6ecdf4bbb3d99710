"""How common a candidate is in the corpus, and how often it stands beside the gap's own neighbours."""

import numpy as np

from lexigraph.index.terms.counts import SHAPES
from lexigraph.index.terms.term_list import NO_FORM
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor, Support
from lexigraph.models.masked_words.ranker.extractors.quotes import quote
from lexigraph.models.masked_words.ranker.features import COUNTS, FREQUENCY, NEXT


class Neighbours(Extractor):
    source = COUNTS
    kinds = (FREQUENCY, NEXT)

    def __init__(self, context: GapContext) -> None:
        super().__init__(context)
        _, left, right, _ = context.reading.around.tolist()
        self._sides = {"left": (self.corpus.left, left), "right": (self.corpus.right, right)}

    def forms(self) -> np.ndarray:
        favourites = [side.favourites[token] for side, token in self._sides.values()]
        return np.concatenate([self.corpus.commonest, *favourites])

    def columns(self, candidates: Candidates) -> Columns:
        corpus = self.corpus
        terms = candidates.forms.term
        count = corpus.count[candidates.ids]
        owner, forms = self.lexicon.forms_of_term.first(terms)
        columns: Columns = {
            "count": np.log1p(count) / 3,
            "sections": np.log1p(corpus.sections.passages.lengths(terms)) / 3,
            "form_share": count / (np.bincount(owner, corpus.count[forms], len(terms)) + 1),
            "is_seen": count > 0,
            "is_mined": self.lexicon.is_mined[terms],
            "is_abbreviated": corpus.abbreviations.short_forms.lengths(terms) > 0,
            "is_short_form": corpus.abbreviations.long_forms.lengths(terms) > 0,
        }
        for name, (side, token) in self._sides.items():
            times = side.counts.get(token, candidates.ids)
            shapes = side.shapes[token]
            shape_shares = (shapes + SHAPES * corpus.shape_share) / (shapes.sum() + SHAPES)
            shape_lift = np.log(shape_shares / corpus.shape_share)[corpus.shape[candidates.ids]]
            columns[f"{name}_count"] = np.log1p(times) / 2
            columns[f"{name}_share"] = 2 * np.sqrt(times / (count + 2))
            columns[f"{name}_choice"] = 3 * np.sqrt(times / (shapes.sum() + 2))
            columns[f"{name}_shape"] = np.where(candidates.ids == NO_FORM, 0, shape_lift)
        return columns

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        form = int(candidates.ids[at])
        spelling = candidates.forms.spelling[at]
        term = int(candidates.forms.term[at])
        if kind == FREQUENCY:
            count = int(self.corpus.count[form])
            return Support(spelling, count, quote(self.context, term)) if count else None
        reading = self.context.reading
        left, right = (int(side.counts.get(token, form)) for side, token in self._sides.values())
        if not self.corpus.count[form]:
            return None
        before = reading.word(reading.gap - 1) if left else ""
        after = reading.word(reading.gap + 1) if right else ""
        phrase = f"{before} {spelling} {after}".strip()
        return Support(phrase, min(left or right, right or left), quote(self.context, term, per_token=1))
