"""The names that a graph has, which of them mean the same, and the facts of the concepts that they name."""

from dataclasses import dataclass

import numpy as np

from lexigraph.core.graph import Graph
from lexigraph.index.arrays import Rows
from lexigraph.index.names import can_be_term, general_sources
from lexigraph.index.phrases import Matches, longest
from lexigraph.index.short_forms import commonest_first
from lexigraph.index.terms.counts import Abbreviations
from lexigraph.index.terms.facts import MOST_SENSES, Facts
from lexigraph.index.terms.graph_names import GraphNames
from lexigraph.index.terms.numbers import UNKNOWN, Terms
from lexigraph.text.tokens import Tokens, phrase_keys

MOST_OTHER_NAMES = 12


@dataclass(frozen=True)
class Thesaurus:
    """A form is a place in `spellings`."""

    terms: Terms
    spellings: list[str]
    term_of_form: np.ndarray
    forms_of_term: Rows
    abbreviations: Abbreviations
    facts: Facts
    dictionaries: list[str]  # The sources of definitions that cover the whole language.

    @classmethod
    def of(cls, graph: Graph) -> "Thesaurus":
        names = GraphNames(graph)
        pairs = commonest_first(graph.keyed("ABBREVIATES"))
        variants = graph.keys("Word").take(np.unique(np.concatenate(graph.ends("VARIANT_OF")))).to_pylist()
        others = [*(form for pair in pairs for form in pair[:2]), *variants]
        keys = [*names.keys, *phrase_keys(others)]
        terms = Terms.of(filter(can_be_term, keys))
        own = terms.of_keys(keys)
        named = len(names.keys)
        short, long = own[named : named + 2 * len(pairs)].reshape(-1, 2).T
        is_known = (short != UNKNOWN) & (long != UNKNOWN)
        counts = np.array([count for _, _, count in pairs], np.int64)
        forms = np.flatnonzero(own != UNKNOWN)

        return cls(
            terms,
            [*names.spellings, *others],
            own,
            Rows.grouped(own[forms], forms, len(terms)),
            Abbreviations.of(short[is_known], long[is_known], counts[is_known], len(terms)),
            names.facts(own[:named], np.arange(named), len(terms)),
            general_sources(graph.keys("Word").take(graph.ends("DEFINED_AS")[0]), graph.edges["DEFINED_AS"]["source"]),
        )

    def names_in(self, tokens: Tokens) -> Matches:
        """The longest names in a text, which do not overlap."""
        matches = self.terms.find(tokens)[1]
        return matches[longest(matches, matches.phrase != UNKNOWN)]

    def meanings(self, spellings: list[str]) -> list[str | None]:
        """What all names of one thing share: a short form has its long form's, and a field's name its concept's."""
        terms = self.terms.of_phrases(spellings)
        owner, long_forms = self.abbreviations.long_forms.first(terms, 1)
        terms[owner] = long_forms
        found = [None if term == UNKNOWN else f"term {term}" for term in terms.tolist()]
        names = self.facts.names
        for at, edge in zip(*names.by_term.first(terms, 1), strict=True):
            if not names.is_general[edge]:
                found[at] = f"concept {names.concept[edge]}"
        return found

    def other_names(self, term: int) -> list[str]:
        """Its spellings, its long or short forms, and the other names that a field's source gives its concept."""
        terms = self.abbreviations.with_long_forms(np.array([term]))[1]
        terms = np.concatenate([terms, self.abbreviations.short_forms.first(terms, 2)[1]])
        synonyms = self.facts.names.by_concept.first(self._field_concepts(terms))[1]
        forms = np.concatenate([self.forms_of_term.first(terms, 3)[1], self.facts.names.form[synonyms]])
        return list(dict.fromkeys(self.spellings[form] for form in forms.tolist()))[:MOST_OTHER_NAMES]

    def as_defined(self, term: int) -> list[str]:
        """How a text gives a short form beside its long one, if the term is either."""
        pairs = [(term, long) for long in self.abbreviations.long_forms[term].tolist()]
        pairs += [(short, term) for short in self.abbreviations.short_forms[term].tolist()]
        spelled = [[self.spellings[self.forms_of_term[one][0]] for one in pair] for pair in pairs]
        return [phrase for short, long in spelled for phrase in (f"{long} ({short}", f"{short} ({long}")]

    def _field_concepts(self, terms: np.ndarray) -> np.ndarray:
        names = self.facts.names
        edges = names.by_term.first(terms, MOST_SENSES)[1]
        return names.concept[edges[~names.is_general[edges]]]
