"""The glosses of the concepts that the sentence mentions, and the concepts whose gloss reads like the sentence."""

import numpy as np

from lexigraph.index.arrays import best, greatest
from lexigraph.index.terms.numbers import agreement
from lexigraph.index.text import Citation
from lexigraph.models.masked_words.ranker.context import MOST_TERMS, Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor, Support
from lexigraph.models.masked_words.ranker.extractors.paths import mentioned_concepts
from lexigraph.models.masked_words.ranker.features import GLOSS, KNOWLEDGE

FROM_GLOSSES = 20
DESCRIBED = 8
NAMES_A_CONCEPT = 3
LEAST_TERMS = 2  # One word describes nothing.
GLOSSES_A_TERM = 1_000  # Glosses are short and alike, so a small sample of a word's would miss the one that fits.


class Glosses(Extractor):
    source = KNOWLEDGE
    kinds = (GLOSS,)

    def __init__(self, context: GapContext) -> None:
        super().__init__(context)
        glosses = self.knowledge.glosses
        mentioned = mentioned_concepts(context, context.near)
        owner, forms, beside = glosses.inside(mentioned)
        self._concept = mentioned[owner]
        self._similarity = glosses.similarity(context.near, mentioned)[owner]
        self._left, self._right = agreement(beside, context.reading.around)
        self._forms, self._place = np.unique(forms, return_inverse=True)

        terms = best(context.near, glosses.postings.idf(context.near), MOST_TERMS // 2)
        terms = terms if len(terms) >= LEAST_TERMS else terms[:0]
        described = glosses.most_similar(terms, DESCRIBED, GLOSSES_A_TERM // max(len(terms) // 2, 1))
        owner, edges = self.knowledge.names.by_concept.first(described, NAMES_A_CONCEPT)
        self._described = described[owner]
        self._fit = glosses.similarity(context.near, described)[owner] / (
            1 + 0.1 * self.knowledge.names.rank[edges].clip(max=5)
        )
        self._names, self._name_place = np.unique(self.knowledge.names.form[edges], return_inverse=True)

    def forms(self) -> np.ndarray:
        rarity = self.knowledge.glosses.postings.idf(self.lexicon.forms.term[self._forms])
        matched = greatest(self._place, self._left + self._right, len(self._forms))
        return np.concatenate([best(self._forms, rarity + 3 * matched, FROM_GLOSSES), self._names])

    def columns(self, candidates: Candidates) -> Columns:
        size = len(self._forms)
        by_form = {
            "in_gloss": np.ones(size),
            "gloss_left": greatest(self._place, self._left, size),
            "gloss_right": greatest(self._place, self._right, size),
            "gloss_similarity": 2 * greatest(self._place, self._similarity, size),
        }
        columns: Columns = {name: candidates.by_form(self._forms, values) for name, values in by_form.items()}
        fit = 3 * greatest(self._name_place, self._fit**2, len(self._names))
        return columns | {"is_described": candidates.by_form(self._names, fit), "closest_gloss": fit.max(initial=0)}

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        as_name = np.flatnonzero(self._names[self._name_place] == candidates.ids[at])
        inside = np.flatnonzero(self._forms[self._place] == candidates.ids[at])
        concepts = np.concatenate([self._described[as_name], self._concept[inside]])
        if not len(concepts):
            return None
        values = np.concatenate([self._fit[as_name], self._similarity[inside]])
        concept = concepts[values.argmax()]
        name = self.knowledge.label_texts[concept]
        gloss = self.knowledge.gloss_texts[concept]
        spelling = candidates.forms.spelling[at]
        is_inside = values.argmax() >= len(as_name)
        cited = Citation(self.knowledge.ids[concept], gloss if is_inside else f"{spelling}: {gloss}")
        return Support(name, float(values.max()), cited, f"{name} -[gloss]-> {spelling}" if is_inside else None)
