"""Paths in the knowledge graph from the concepts that the text mentions, by any relation and in either direction."""

import numpy as np

from lexigraph.index.arrays import best, greatest
from lexigraph.index.text import Citation
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor, Support
from lexigraph.models.masked_words.ranker.features import KNOWLEDGE, RELATED

MOST_CONCEPTS = 8  # Of the sentence, of the rest of the text, and one link away.
SENSES = 3
BUNDLES_A_CONCEPT = 6
TARGETS_A_BUNDLE = 24
NARROW = 3  # A second link is followed only after a bundle this small, such as a concept's parents.
PROPOSED = 20


def mentioned_concepts(context: GapContext, terms: np.ndarray) -> np.ndarray:
    """The concepts of the rarest of some terms. Every everyday word has one in a dictionary, which says nothing."""
    lexicon = context.sources.lexicon
    terms = terms[lexicon.is_special(terms)]
    owner, concepts, _ = context.sources.knowledge.senses(terms, SENSES)
    words = lexicon.forms.words[lexicon.forms_of_term.first(terms[owner], 1)[1]]
    return best(concepts, context.sources.corpus.sections.idf(terms[owner]) + words, MOST_CONCEPTS)


class Paths(Extractor):
    """`_from` has the concepts that a last link starts at: the sentence's, the far text's, and those one link on."""

    source = KNOWLEDGE
    kinds = (RELATED,)

    def __init__(self, context: GapContext) -> None:
        super().__init__(context)
        links = self.knowledge.links
        near = mentioned_concepts(context, context.near)
        far = mentioned_concepts(context, context.far)
        owner, bundles = links.bundles.first(near, BUNDLES_A_CONCEPT)
        bundle_owner, self._targets = links.targets.first(bundles, TARGETS_A_BUNDLE)
        self._sizes = links.targets.lengths(bundles)[bundle_owner]
        onward = np.flatnonzero(self._sizes <= NARROW)[:MOST_CONCEPTS]
        self._from = np.concatenate([near, far, self._targets[onward]])
        self._way = np.repeat(["one_link", "far_link", "two_links"], [len(near), len(far), len(onward)])
        self._mentioned = len(near) + len(far)
        self._first_concept = near[owner[bundle_owner[onward]]]
        self._first_bundle = bundles[bundle_owner[onward]]

    def forms(self) -> np.ndarray:
        owner, labels = self.knowledge.labels(self._targets)
        return best(labels, (1 + self.corpus.count[labels]) / self._sizes[owner], PROPOSED)

    def columns(self, candidates: Candidates) -> Columns:
        if not len(self._from):
            self._owner = np.zeros(0, np.int64)
            return dict.fromkeys(["same_concept", "one_link", "far_link", "two_links"], 0)
        links = self.knowledge.links
        self._owner, self._concepts, _ = self.knowledge.senses(candidates.forms.term, SENSES)
        self._bundle = links.between.get(self._from[:, None], self._concepts) - 1  # from × sense
        is_linked = self._bundle >= 0
        self._strength = np.zeros(is_linked.shape)
        self._strength[is_linked] = 1 / (1 + np.log(links.targets.lengths(self._bundle[is_linked])) / 2)
        is_same = (self._from[: self._mentioned, None] == self._concepts).any(axis=0)
        self._strength[:, is_same] = 0
        is_written = np.isin(candidates.forms.term, self.context.reading.matches.phrase)
        self._is_synonym = is_same & ~is_written[self._owner]

        columns: Columns = {"same_concept": greatest(self._owner, self._is_synonym, len(candidates))}
        for way in ("one_link", "far_link", "two_links"):
            strongest = self._strength[self._way == way].max(axis=0, initial=0)
            columns[way] = 2 * greatest(self._owner, strongest, len(candidates))
        return columns

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        senses = np.flatnonzero(self._owner == at)
        if not len(senses):
            return None
        label = self.knowledge.label_texts
        links = self.knowledge.links
        synonyms = senses[self._is_synonym[senses]]
        if len(synonyms):
            name = label[self._concepts[synonyms[0]]]
            return Support(name, 1, path=f"{name} -[also called]-> {candidates.forms.spelling[at]}", relation="NAMES")
        is_direct = np.arange(len(self._from)) < self._mentioned
        strength = self._strength[:, senses] * np.where(is_direct, 10, 1)[:, None]
        if not strength.any():
            return None
        row, column = np.unravel_index(strength.argmax(), strength.shape)
        direction = links.direction[self._bundle[row, senses[column]]]
        start = label[self._from[row]]
        path = f"{start} {links.arrow(direction)} {label[self._concepts[senses[column]]]}"
        if not is_direct[row]:
            start = label[self._first_concept[row - self._mentioned]]
            path = f"{start} {links.arrow(links.direction[self._first_bundle[row - self._mentioned]])} {path}"
        source = Citation(links.source(self._bundle[row, senses[column]], self._concepts[senses[column]]))
        return Support(start, float(self._strength[row, senses[column]]), source, path, links.relation(direction))
