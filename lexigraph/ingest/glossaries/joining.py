"""A glossary's synonyms, parents and related terms as edges between its words and its concepts."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa

from lexigraph.core.entries import PARENT, RELATED, entry_id
from lexigraph.core.graph import Graph, edge_schema, node_schema
from lexigraph.core.schema import CONCEPT, EDGES
from lexigraph.ingest.glossaries.fields import Links
from lexigraph.ingest.graphs.limits import LONGEST_KEY, TooLong
from lexigraph.text.words import fold


class Linked(NamedTuple):
    """An entry that has links. `definitions` are texts by their ids."""

    word: str
    definitions: dict[str, str]
    links: Links


class Joiner:
    """A name that is no entry's becomes a concept with no definition."""

    def __init__(self, source: str, defined: pa.Table, entries: Graph, words_by_id: dict[str, str]) -> None:
        self._source = source
        self._words_by_id = words_by_id
        self._senses: dict[str, dict[str, str | None]] = {}  # The glosses of each word's concepts, by their ids.
        for concept in entries.nodes["Concept"].to_pylist():
            self._senses.setdefault(concept["name"], {})[concept["id"]] = concept["gloss"]
        self._by_name = {fold(word): next(iter(own)) for word, own in reversed(self._senses.items())}
        self._definitions: dict[str, list[str]] = {}
        for word, key in zip(defined["start"].to_pylist(), defined["end"].to_pylist(), strict=True):
            self._definitions.setdefault(word, []).append(key)
        self._meanings = Counter(defined["start"].to_pylist())
        self._new: list[dict[str, str]] = []
        self._edges: dict[str, dict[tuple, dict]] = {"NAMES": {}, "DEFINED_AS": {}, "RELATED": {}}

    def graph(self, linked: list[Linked]) -> Graph:
        concepts = [self._concepts_of(entry) for entry in linked]
        for entry, own in zip(linked, concepts, strict=True):
            for name in (name for name in entry.links.synonyms if name != entry.word):
                for key in list(entry.definitions) or self._definitions.get(entry.word, []):
                    self._add("DEFINED_AS", name, key, rank=self._meanings[name])
                for concept in own:
                    self._name(name, concept)
        for entry, own in zip(linked, concepts, strict=True):
            for relation, names in ((PARENT, entry.links.parents), (RELATED, entry.links.related)):
                for other in map(self._concept_named, names):
                    for concept in (concept for concept in own if concept != other):
                        self._add("RELATED", concept, other, relation=relation)
        edges = {
            name: pa.Table.from_pylist(list(rows.values()), edge_schema(EDGES[name]))
            for name, rows in self._edges.items()
        }
        return Graph.from_keys(edges, {"Concept": pa.Table.from_pylist(self._new, node_schema(CONCEPT))})

    def _concepts_of(self, entry: Linked) -> list[str]:
        """Those with its definitions, or without any, all that its word has."""
        senses = self._senses.get(entry.word) or {self._concept_named(entry.word): None}
        return [concept for concept, gloss in senses.items() if gloss in entry.definitions.values()] or list(senses)

    def _concept_named(self, name: str) -> str:
        if name not in self._senses and fold(name) not in self._by_name:
            name = self._words_by_id.get(fold(name), name)
        if name in self._senses:
            return next(iter(self._senses[name]))
        if fold(name) not in self._by_name:
            concept = entry_id(self._source, name, 0)
            self._new.append({"id": concept, "name": name})
            self._name(name, concept)
        return self._by_name[fold(name)]

    def _name(self, name: str, concept: str) -> None:
        if len(name) > LONGEST_KEY:
            raise TooLong(name)
        self._add("NAMES", name, concept, rank=self._meanings[name])
        self._meanings[name] += 1
        self._by_name.setdefault(fold(name), concept)

    def _add(self, edge: str, start: str, end: str, **properties: object) -> None:
        if edge == "DEFINED_AS" and end in self._definitions.get(start, ()):
            return
        row = {"start": start, "end": end, "source": self._source, **properties}
        self._edges[edge].setdefault((start, end, properties.get("relation")), row)
