"""The terms that the corpus has in the same sentences and documents as the text's."""

import numpy as np

from lexigraph.index.arrays import best, places_in
from lexigraph.index.terms.passages import MOST_TERMS_A_PASSAGE, PASSAGES_A_TERM, Postings
from lexigraph.models.masked_words.ranker.context import Candidates, GapContext
from lexigraph.models.masked_words.ranker.extractors.extractor import Columns, Extractor, Support
from lexigraph.models.masked_words.ranker.extractors.quotes import quote
from lexigraph.models.masked_words.ranker.features import CO_OCCURS, COUNTS

SECTIONS_A_TERM = 12
MOST_TERMS_A_SECTION = 400
PROPOSED = {"sentence": 28, "section": 28, "subject": 20, "far": 20}
DOUBT = 1.0  # A term that is seen once says less about its company than one that is seen often.
COMMON_WORD_WEIGHT = 0.2  # In proposing. The base model proposes everyday words itself.


class Sample:
    """Some of the passages that hold each of `terms`. `together` is those terms × the terms `met` there."""

    def __init__(self, postings: Postings, terms: np.ndarray, passages_a_term: int, terms_a_passage: int) -> None:
        self.postings = postings
        self.terms = terms
        owner, passages = postings.passages.sample(terms, passages_a_term)
        passage_owner, met = postings.terms.first(passages, terms_a_passage)
        self.met, place = np.unique(met, return_inverse=True)
        width = len(self.met) + 1  # The last column is for terms that were not met.
        counts = np.bincount(owner[passage_owner] * width + place, minlength=len(terms) * width)
        self.together = counts.reshape(len(terms), width)
        self.together[np.arange(len(terms)), places_in(self.met, terms)] = 0
        self.sizes = np.bincount(owner, minlength=len(terms))
        self.weights = postings.idf(terms) ** 2

    def votes(self, rows: np.ndarray) -> np.ndarray:
        weights = self.weights[rows] / (self.sizes[rows] + DOUBT)
        return (weights @ self.together[rows])[:-1] * self.postings.idf(self.met)

    def columns(self, name: str, rows: np.ndarray, candidates: Candidates) -> Columns:
        terms = candidates.forms.term
        together = self.together[:, places_in(self.met, terms)][rows]
        sizes = self.sizes[rows, None]
        weights = self.weights[rows] / max(self.weights[rows].sum(), 1e-9)
        shares = together / (sizes + DOUBT)
        own = self.postings.passages.lengths(terms) + DOUBT
        in_whole_corpus = together / sizes * self.postings.passages.lengths(self.terms[rows])[:, None]
        return {
            f"{name}_share": np.log1p(50 * weights @ shares) / 2,
            f"{name}_lift": np.log1p((shares * together).max(axis=0, initial=0) * len(self.postings.terms) / own) / 3,
            f"{name}_linked": 2 * weights @ (together > 0),
            f"{name}_loyalty": 2 * np.minimum((in_whole_corpus * (together > 0) / own).max(axis=0, initial=0), 1),
        }


class Company(Extractor):
    source = COUNTS
    kinds = (CO_OCCURS,)

    def __init__(self, context: GapContext) -> None:
        super().__init__(context)
        near = context.rarest_seen(context.near)
        subjects = context.rarest_seen(context.subjects)
        far = context.rarest_seen(context.far)
        sentences = Sample(self.corpus.sentences.postings, near, PASSAGES_A_TERM, MOST_TERMS_A_PASSAGE)
        terms = np.unique(np.concatenate([near, subjects, far]))
        sections = Sample(self.corpus.sections, terms, SECTIONS_A_TERM, MOST_TERMS_A_SECTION)
        self._sections = sections
        self._subject_rows = np.searchsorted(terms, subjects)
        self._groups = {
            "sentence": (sentences, np.arange(len(near))),
            "section": (sections, np.searchsorted(terms, near)),
            "subject": (sections, self._subject_rows),
            "far": (sections, np.searchsorted(terms, far)),
        }

    def forms(self) -> np.ndarray:
        terms = [np.zeros(0, np.int64)]
        for name, (sample, rows) in self._groups.items():
            if len(rows):
                votes = sample.votes(rows) * np.where(self.lexicon.is_common[sample.met], COMMON_WORD_WEIGHT, 1)
                terms.append(best(sample.met[votes > 0], votes[votes > 0], PROPOSED[name]))
        forms = self.context.forms_of(np.concatenate(terms))
        return forms[self.corpus.count[forms] > 0]

    def columns(self, candidates: Candidates) -> Columns:
        context = self.context
        counts = self.corpus.sections.passages
        near = max(len(context.near), 1)
        columns: Columns = {
            "near_seen": np.count_nonzero(counts.lengths(context.near)) / near,
            "near_mined": 2 * self.lexicon.is_mined[context.near].sum() / near,
            "subjects": np.log1p(len(context.subjects)),
            "subjects_seen": np.log1p(counts.lengths(context.subjects).min()) / 2 if len(context.subjects) else 0,
        }
        for name, (sample, rows) in self._groups.items():
            columns |= sample.columns(name, rows, candidates)
        return columns

    def cite(self, kind: str, candidates: Candidates, at: int) -> Support | None:
        """The term that it goes with best, a subject if possible, and a sentence that has both if there is one."""
        sections = self._sections
        term = int(candidates.forms.term[at])
        together = sections.together[:, places_in(sections.met, np.array([term]))[0]]
        if not together.any():
            return None
        strength = together / (sections.sizes + DOUBT) * sections.weights
        strength[self._subject_rows] *= 10
        row = strength.argmax()
        partner = int(sections.terms[row])
        return Support(self.context.spelling(partner), int(together[row]), quote(self.context, term, partner))

    def is_with_rare_term(self, term: int) -> bool:
        together = self._sections.together[:, places_in(self._sections.met, np.array([term]))[0]]
        terms = self._sections.terms
        return bool(together[self.lexicon.is_mined[terms] | ~self.lexicon.is_common[terms]].any())
