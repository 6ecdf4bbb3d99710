"""All that a graph and a text say about each term."""

from dataclasses import dataclass

import numpy as np

from lexigraph.index.terms.counts import TermCorpus
from lexigraph.index.terms.facts import Knowledge
from lexigraph.index.terms.term_list import TermList


@dataclass(frozen=True)
class TermIndex:
    lexicon: TermList
    knowledge: Knowledge
    corpus: TermCorpus

    def is_field_name(self, terms: np.ndarray) -> np.ndarray:
        """Which terms an ontology has, other than everyday words, or the corpus gives as a short or a long form."""
        short = self.corpus.abbreviations
        is_abbreviated = short.long_forms.lengths(terms) + short.short_forms.lengths(terms) > 0
        return is_abbreviated | (self.lexicon.is_named[terms] & ~self.lexicon.is_common[terms])
