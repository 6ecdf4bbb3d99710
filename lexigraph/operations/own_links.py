"""The synonyms and parents that a user gives. They are edges of `my-definitions`, on the concept that the word has."""

from collections.abc import Sequence

import pyarrow as pa

from lexigraph.core.entries import PARENT, entry_id
from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph, edge_schema, node_schema
from lexigraph.core.schema import CONCEPT, EDGES
from lexigraph.operations.naming import OWN_DEFINITIONS
from lexigraph.store.change import EDGE_KEY, GraphChange
from lexigraph.store.engine import EdgeFilter
from lexigraph.store.senses import Senses
from lexigraph.store.storage import Snapshot
from lexigraph.text.words import fold, tidy

Row = dict[str, object]
_OWN_IDS = entry_id(OWN_DEFINITIONS, "", 0)


class OwnLinks:
    """The user's NAMES and RELATED edges, to be edited and then turned into one change."""

    def __init__(self, now: Snapshot) -> None:
        self._now = now
        self._view = now.graph
        own = EdgeFilter(sources=[OWN_DEFINITIONS])
        self._before = {name: self._view.edges(EDGES[name], own).to_pylist() for name in ("NAMES", "RELATED")}
        self._names = {(row["start"], row["end"]): row for row in self._before["NAMES"]}
        self._parents = {(row["start"], row["end"]): row for row in self._before["RELATED"]}
        ids = sorted({end for _, end in self._names}.union(*self._parents))
        self._concepts = {row["id"]: row for row in self._view.nodes(CONCEPT, ids).to_pylist()}
        self._new: dict[str, Row] = {}

    def add(self, word: str, text: str | None, synonyms: Sequence[str], parents: Sequence[str]) -> None:
        """To the sense with this `text`, or else to the word's first."""
        concept = self._concept_of(word, text)
        for synonym in (synonym for synonym in synonyms if synonym != word):
            self._names.setdefault((synonym, concept), _edge(synonym, concept, rank=0))
        for name in parents:
            parent = self._concept_of(name)
            if parent == concept:
                raise InputError(f"`{name}` is a name of `{word}`, so it cannot be its parent. Give a broader term.")
            self._parents.setdefault((concept, parent), _edge(concept, parent, relation=PARENT))

    def delete(self, word: str, synonyms: Sequence[str], parents: Sequence[str]) -> None:
        concepts = self._named(word)
        for synonym in synonyms:
            pairs = [pair for pair in self._names if fold(pair[0]) == fold(synonym) and pair[1] in concepts]
            self._drop(
                self._names, [pair for pair in pairs if pair[0] != self._concepts[pair[1]]["name"]], synonym, word
            )
        for name in parents:
            pairs = [pair for pair in self._parents if pair[0] in concepts and pair[1] in self._named(name)]
            self._drop(self._parents, pairs, name, word)

    def follow(self) -> None:
        """Move them off a concept that its source has dropped, and off a bare word that a source now defines."""
        naming = self._view.edges(
            EDGES["NAMES"], EdgeFilter(list(self._concepts), "end", without_sources=[OWN_DEFINITIONS])
        )
        has_a_source = set(naming["end"].to_pylist())
        for old, concept in self._concepts.items():
            is_defined_here = old.startswith(_OWN_IDS) and concept["gloss"]
            if old in has_a_source or is_defined_here or not concept["name"]:
                continue
            new = self._concept_of(concept["name"], moves=True)
            if new != old:
                self._names = _moved(self._names, old, new, ["end"])
                self._parents = _moved(self._parents, old, new, ["start", "end"])
                if not new.startswith(_OWN_IDS):
                    self._names.pop((concept["name"], new), None)

    def change(self) -> GraphChange:
        """A word that is left with no definition, synonym or link is no longer a concept."""
        for key, concept in self._concepts.items():
            uses = sum(end == key for _, end in self._names) + sum(key in pair for pair in self._parents)
            if key.startswith(_OWN_IDS) and not concept["gloss"] and uses == 1:
                self._names.pop((concept["name"], key), None)
        added, removed = {}, {}
        for name, after in (("NAMES", list(self._names.values())), ("RELATED", list(self._parents.values()))):
            before, schema = self._before[name], edge_schema(EDGES[name])
            added[name] = pa.Table.from_pylist([row for row in after if row not in before], schema)
            removed[name] = pa.Table.from_pylist([row for row in before if row not in after], schema).select(EDGE_KEY)
        ids = {
            *added["NAMES"]["end"].to_pylist(),
            *added["RELATED"]["start"].to_pylist(),
            *added["RELATED"]["end"].to_pylist(),
        }
        new = pa.Table.from_pylist([row for key, row in self._new.items() if key in ids], node_schema(CONCEPT))
        nodes = pa.concat_tables([self._view.nodes(CONCEPT, sorted(ids)), new])
        return GraphChange(Graph.from_keys(added, {"Concept": nodes}), removed)

    def _named(self, word: str) -> list[str]:
        return Senses(self._view, [word]).targets("NAMES")[word]

    def _concept_of(self, word: str, text: str | None = None, moves: bool = False) -> str:
        """A field's concept or the user's own, one with a definition first. Failing that, a new one."""
        named = self._named(word)
        naming = self._view.edges(
            EDGES["NAMES"], EdgeFilter(named, "end", without_sources=self._now.index.dictionaries)
        )
        usable = {row["end"] for row in naming.to_pylist() if not moves or row["source"] != OWN_DEFINITIONS}
        glosses = {row["id"]: row["gloss"] for row in self._view.nodes(CONCEPT, named).to_pylist()}
        found = [key for key in named if key in usable or key.startswith(_OWN_IDS)]
        if found:
            return min(
                found,
                key=lambda key: (
                    glosses[key] != tidy(text or ""),
                    not glosses[key],
                    key.startswith(_OWN_IDS) and not glosses[key],
                ),
            )
        key = entry_id(OWN_DEFINITIONS, word, 0)
        self._new[key] = {"id": key, "name": word}
        self._names.setdefault((word, key), _edge(word, key, rank=0))
        return key

    @staticmethod
    def _drop(edges: dict, pairs: list[tuple[str, str]], name: str, word: str) -> None:
        if not pairs:
            raise InputError(f"You have not given `{name}` to `{word}`. What a file says is changed in that file.")
        for pair in pairs:
            del edges[pair]


def _edge(start: str, end: str, **properties: object) -> Row:
    return {"start": start, "end": end, "source": OWN_DEFINITIONS, **properties}


def _moved(edges: dict, old: str, new: str, sides: list[str]) -> dict:
    rows = [row | {side: new for side in sides if row[side] == old} for row in edges.values()]
    return {(row["start"], row["end"]): row for row in rows if row["start"] != row["end"]}
