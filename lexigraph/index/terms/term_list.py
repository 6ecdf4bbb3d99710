"""Every term and form of an index, with what kind of thing each is."""

from dataclasses import dataclass

import numpy as np

from lexigraph.index.arrays import Rows
from lexigraph.index.terms.forms import Forms, same_answer
from lexigraph.index.terms.numbers import Terms

NO_FORM = 0
"""The number of every answer that the lexicon lacks. No index has an entry for it."""


@dataclass(frozen=True)
class TermList:
    terms: Terms
    forms: Forms
    forms_of_term: Rows  # The corpus's commonest first.
    form_of_piece: np.ndarray  # The commonest form that is just this piece. A fragment has NO_FORM.
    # These have an entry for each term.
    is_content: np.ndarray  # It is not punctuation, a number or only stop words.
    is_common: np.ndarray  # It is an everyday English word.
    is_mined: np.ndarray  # It is one of the corpus's terms in the graph.
    is_named: np.ndarray  # A field's ontology or table has it as a name.
    is_in_dictionary: np.ndarray  # A general dictionary, such as WordNet, has it.

    def form_of(self, spelling: str, term: int) -> int:
        wanted = same_answer(spelling)
        forms = self.forms_of_term[term].tolist()
        same = [form for form in forms if same_answer(self.forms.spelling[form]) == wanted]
        exact = [form for form in same if self.forms.spelling[form] == spelling]
        return next(iter(exact or same), NO_FORM)

    def is_special(self, terms: np.ndarray) -> np.ndarray:
        """Which terms are the field's own names, or too rare to be everyday English."""
        return self.is_content[terms] & (self.is_named[terms] | ~self.is_common[terms])
