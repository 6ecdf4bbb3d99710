"""The texts that stand for a term: its name, its long form, its definitions, its concept and its sentences."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexigraph.core.ragged import rank_within
from lexigraph.core.schema import READ_EDGES
from lexigraph.index.field import FieldConcepts
from lexigraph.index.index import Index
from lexigraph.index.words.lexicon import Lexicon, Request
from lexigraph.index.words.senses import Sense, Senses
from lexigraph.models.field.concepts import defined_as
from lexigraph.text.words import fold

WEIGHTS = {"name": 1.0, "long form": 2.0, "definition": 2.0, "synonym": 1.0, "parent": 0.5, "context": 0.7}
"""What each kind of text counts for. The texts of one kind share it."""
MOST_DEFINITIONS = 3
MOST_SYNONYMS = 4
SENTENCES = 2
TOKENS_AROUND = 8
DICTIONARY_BESIDE_A_CORPUS = 0.5  # A field may use a word in none of a dictionary's senses.


class Described(NamedTuple):
    """One text of the term at `request`. `sentence` is its number in the index, if it is from a document."""

    request: int
    kind: str
    text: str
    weight: float
    sentence: int | None = None


class Describer:
    def __init__(self, index: Index, concepts: FieldConcepts) -> None:
        self.text = index.text
        lexicon = Lexicon(index, READ_EDGES)
        self._senses = Senses(lexicon, None)
        self._lexicon = lexicon.preferring(lexicon.field_sources)
        self._concepts = concepts
        self._concept_named: dict[str, int] = {}
        for name, concept in (
            *zip(concepts.labels, range(len(concepts)), strict=True),
            *zip(concepts.names, concepts.owner.tolist(), strict=True),
        ):
            self._concept_named.setdefault(fold(name), concept)

    def spelled_out(self, text: str) -> str:
        """A short form as its long form. In a phrase, one that the concepts' names use too stays."""
        long_form = self._senses.of(Request(text)).long_form
        return long_form or self._senses.spelled_out(text, self._words_of_names)

    @cached_property
    def _words_of_names(self) -> set[str]:
        return {word for name in self._concepts.names for word in name.split()}

    def describe(self, requests: Sequence[Request]) -> list[Described]:
        senses = [self._senses.of(request) for request in requests]
        contexts = list(self._contexts(senses))
        in_corpus = {one.request for one in contexts}
        found = [one for at, sense in enumerate(senses) for one in self._names(at, sense)]
        return [*found, *self._definitions(senses, in_corpus), *contexts]

    def _names(self, at: int, sense: Sense) -> Iterator[Described]:
        concept = self._concept_of(sense)
        kinds = {"name": [self._senses.spelled_out(sense.word).replace("_", " ")], "long form": [sense.long_form]}
        if concept is not None:
            others = [name for name in self._concepts.names_of(concept) if fold(name) != fold(sense.word)]
            kinds["synonym"] = others[:MOST_SYNONYMS]
            kinds["parent"] = [self._concepts.labels[parent] for parent in self._concepts.parents_of(concept)]
        for kind, texts in kinds.items():
            yield from (Described(at, kind, text, WEIGHTS[kind] / len(texts)) for text in texts if text)

    def _concept_of(self, sense: Sense) -> int | None:
        return next((self._concept_named[name] for name in map(fold, sense.names) if name in self._concept_named), None)

    def _definitions(self, senses: Sequence[Sense], in_corpus: set[int]) -> Iterator[Described]:
        """A field's own, where it has any. Else those of the dictionaries, the first senses first."""
        glosses: list[dict[str, float]] = [{} for _ in senses]
        names = [(at, name) for at, sense in enumerate(senses) for name in sense.names]
        stored = self._lexicon.definitions([Request(name) for _, name in names])
        stored_order = np.flatnonzero(rank_within(stored.request, -stored.rank) < MOST_DEFINITIONS)
        for row in stored_order[np.argsort(stored.rank[stored_order], kind="stable")].tolist():
            glosses[names[stored.request[row]][0]].setdefault(stored.text[row].as_py(), 1 / (1 + stored.rank[row]))
        for at, sense in enumerate(senses):
            name, own, weight = sense.long_form or sense.word, glosses[at], WEIGHTS["definition"]
            concept = self._concept_of(sense)
            if sense.definitions:
                own = {line: 1.0 for text in sense.definitions for line in text.splitlines() if line.strip()}
            elif concept is not None and self._concepts.glosses[concept]:
                name, own = self._concepts.labels[concept], {self._concepts.glosses[concept]: 1.0}
            elif at in in_corpus:
                weight *= DICTIONARY_BESIDE_A_CORPUS
            kept = list(own.items())[:MOST_DEFINITIONS]
            total = sum(share for _, share in kept)
            yield from (
                Described(at, "definition", defined_as(name, text), weight * share / total) for text, share in kept
            )

    def _contexts(self, senses: Sequence[Sense]) -> Iterator[Described]:
        """The words around a few mentions, as one text."""
        search = self._lexicon.search
        hits = search.find([sense.mentions for sense in senses], SENTENCES)
        first = np.maximum(hits.first - TOKENS_AROUND, search.starts[hits.text])
        last = np.minimum(hits.end + TOKENS_AROUND, search.starts[hits.text + 1]) - 1
        sentences = self.text.sentences["text"].take(hits.text).to_pylist()
        around = [
            text[start:end]
            for text, start, end in zip(sentences, search.tokens.start[first], search.tokens.end[last], strict=True)
        ]
        bounds = np.searchsorted(hits.word, np.arange(len(senses) + 1)).tolist()
        for at, sense in enumerate(senses):
            start, end = bounds[at : at + 2]
            if texts := [*sense.examples, *around[start:end]]:
                text = defined_as(sense.long_form or sense.word, "; ".join(texts))
                yield Described(at, "context", text, WEIGHTS["context"], int(hits.text[start]) if start < end else None)
