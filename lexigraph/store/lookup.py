"""What the graph says about one word."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from lexigraph.core.errors import InputError
from lexigraph.core.graph import strength
from lexigraph.core.schema import CONCEPT, DEFINITION, EDGES, WORD
from lexigraph.core.words import spellings
from lexigraph.store.engine import EdgeFilter, View
from lexigraph.store.export.pull import in_order, touching

WORD_RELATIONS = tuple(name for name, edge in EDGES.items() if edge.start == edge.end == WORD)
SYNONYM = "synonym"


@dataclass(frozen=True)
class Neighbor:
    """`relation` is an edge type, `synonym`, or a relation between the two words' concepts."""

    word: str
    relation: str
    source: str | None
    weight: float | None = None
    count: int | None = None
    distance: int | None = None


@dataclass(frozen=True)
class Definition:
    text: str
    source: str | None
    url: str | None


@dataclass(frozen=True)
class Concept:
    id: str
    name: str | None
    gloss: str | None


def find_word(view: View, word: str) -> str:
    """The graph's spelling of a word: its own if that exists, else the closest."""
    wanted = [word, *spellings(word), word.capitalize(), word.title(), word.upper()]
    present = set(view.nodes(WORD, wanted)["text"].to_pylist())
    for spelling in wanted:
        if spelling in present:
            return spelling
    raise InputError(f"`{word}` is not in the graph. Check its spelling, or ingest a source that has it.")


def concept_relations(view: View) -> list[str]:
    return sorted(view.edges(EDGES["RELATED"])["relation"].unique().drop_null().to_pylist())


def definitions(view: View, word: str) -> list[Definition]:
    keys = _ranked_targets(view, "DEFINED_AS", word)
    nodes = {row.pop("id"): Definition(**row) for row in view.nodes(DEFINITION, keys).to_pylist()}
    return [nodes[key] for key in keys]


def concepts(view: View, word: str) -> list[Concept]:
    keys = _ranked_targets(view, "NAMES", word)
    nodes = {row["id"]: Concept(**row) for row in view.nodes(CONCEPT, keys).to_pylist()}
    return [nodes[key] for key in keys]


def neighbors(view: View, word: str, relation: str | None, top: int) -> list[Neighbor]:
    """The `top` strongest neighbours under each relation, or under one."""
    wanted = relation.upper() if relation else None
    found: list[Neighbor] = []
    if wanted not in WORD_RELATIONS:
        taken = Counter[str]()
        for neighbor in _through_concepts(view, word):
            kind = "NAMES" if neighbor.relation == SYNONYM else "RELATED"
            if wanted in (None, kind, neighbor.relation.upper()) and taken[neighbor.relation] < top:
                taken[neighbor.relation] += 1
                found.append(neighbor)
        found.sort(key=lambda neighbor: (neighbor.relation != SYNONYM, neighbor.relation))
    for name in WORD_RELATIONS:
        if wanted in (None, name):
            found += _direct(view, word, name, top)
    return found


def _ranked_targets(view: View, name: str, word: str) -> list[str]:
    edges = view.edges(EDGES[name], EdgeFilter([word]))
    ranked = edges.sort_by([("rank", "ascending"), ("source", "ascending"), ("end", "ascending")])
    return list(dict.fromkeys(ranked["end"].to_pylist()))


def _direct(view: View, word: str, name: str, top: int) -> Iterator[Neighbor]:
    edge = EDGES[name]
    edges = (
        touching(view, edge, {"Word": {word}}, EdgeFilter()) if edge.symmetric else view.edges(edge, EdgeFilter([word]))
    )
    edges = in_order(edges)
    for row in edges.take(pa.array(np.argsort(-strength(edges), kind="stable")[:top])).to_pylist():
        start, end = row.pop("start"), row.pop("end")
        yield Neighbor(end if start == word else start, name, **row)


def _through_concepts(view: View, word: str) -> Iterator[Neighbor]:
    """Words for the same and related concepts, from the word's first sense to its last."""
    senses = {key: rank for rank, key in enumerate(_ranked_targets(view, "NAMES", word))}
    if not senses:
        return
    triples = in_order(touching(view, EDGES["RELATED"], {"Concept": set(senses)}, EdgeFilter())).to_pylist()
    stated = {(row["start"], row["end"]) for row in triples}
    links: list[tuple[int, str, str, str | None]] = [(rank, key, SYNONYM, None) for key, rank in senses.items()]
    for row in triples:
        relation = row["relation"] or "related"
        if row["start"] in senses:
            links.append((senses[row["start"]], row["end"], relation, row["source"]))
        elif (row["end"], row["start"]) not in stated:
            links.append((senses[row["end"]], row["start"], f"inverse {relation}", row["source"]))
    names: dict[str, list[tuple[str, str]]] = {}
    named = view.edges(EDGES["NAMES"], EdgeFilter([key for _, key, _, _ in links], "end"))
    for row in in_order(named).sort_by("rank").to_pylist():
        names.setdefault(row["end"], []).append((row["start"], row["source"]))
    seen = set()
    for _, key, relation, source in sorted(links, key=lambda link: link[0]):
        for name, name_source in names.get(key, []):
            if name != word and (name, relation) not in seen:
                seen.add((name, relation))
                yield Neighbor(name, relation, source or name_source)
