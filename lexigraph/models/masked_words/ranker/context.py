"""What every extractor is told about one gap, and about its candidates."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lexigraph.index.arrays import best, places_in
from lexigraph.index.phrases import longest
from lexigraph.index.terms.forms import Forms
from lexigraph.index.terms.term_index import TermIndex
from lexigraph.index.text import Text
from lexigraph.models.masked_words.backbone.reading import Reading

MOST_TERMS = 16  # Of the sentence, and again of the rest of the text. The rarest say the most.


@dataclass(frozen=True)
class GapContext:
    """`plain` is the network's log-probability of each piece at the gap, and `adjusted` is the piece prior's.

    `text` is what `sources` has counted. Training cites nothing, and leaves it out.
    """

    sources: TermIndex
    reading: Reading
    plain: np.ndarray
    adjusted: np.ndarray
    text: Text = field(default_factory=lambda: Text.of([]))

    @cached_property
    def near(self) -> np.ndarray:
        """The terms of the gap's sentence, with the long forms of its short ones, sorted."""
        return np.unique(self._with_long_forms(self.reading.is_near))

    @cached_property
    def far(self) -> np.ndarray:
        """The terms that say most about the rest of the text, however long it is."""
        terms, times = np.unique(self._with_long_forms(~self.reading.is_near), return_counts=True)
        sections = self.sources.corpus.sections
        is_telling = self.sources.lexicon.is_special(terms) | (sections.passages.lengths(terms) > 0)
        weights = np.sqrt(times) * sections.idf(terms)
        return np.sort(best(terms[is_telling], weights[is_telling], 2 * MOST_TERMS))

    @cached_property
    def is_whole(self) -> np.ndarray:
        """Which of the reading's matches are not part of a longer one."""
        return longest(self.reading.matches, np.ones(len(self.reading.matches), bool))

    @cached_property
    def subjects(self) -> np.ndarray:
        """The field's own names in the sentence: those of its ontologies, and short forms with their long ones."""
        is_firm = self.sources.is_field_name(self.reading.matches.phrase)
        return np.unique(self._with_long_forms(longest(self.reading.matches, is_firm & self.reading.is_near)))

    def rarest_seen(self, terms: np.ndarray) -> np.ndarray:
        """Of some terms, the rarest that the corpus has."""
        counts = self.sources.corpus.sections.passages.lengths(terms)
        return best(terms[counts > 0], -counts[counts > 0], MOST_TERMS)

    def forms_of(self, terms: np.ndarray) -> np.ndarray:
        """Each term's commonest forms, which are mostly its singular and its plural."""
        return self.sources.lexicon.forms_of_term.first(terms, 2)[1]

    def spelling(self, term: int) -> str:
        forms = self.sources.lexicon.forms_of_term[term]
        return self.sources.lexicon.forms.spelling[forms[0]] if len(forms) else ""

    def _with_long_forms(self, matches: np.ndarray) -> np.ndarray:
        return self.sources.corpus.abbreviations.with_long_forms(self.reading.matches.phrase[matches])[1]


@dataclass(frozen=True)
class Candidates:
    """`ids` has the number of each in the lexicon. Those that it lacks come last, as NO_FORM."""

    ids: np.ndarray
    forms: Forms

    def __len__(self) -> int:
        return len(self.ids)

    def by_term(self, terms: np.ndarray, values: np.ndarray) -> np.ndarray:
        """For each candidate, the value of its term among some sorted terms, or 0."""
        return np.append(values, 0)[places_in(terms, self.forms.term)]

    def by_form(self, forms: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.append(values, 0)[places_in(forms, self.ids)]
