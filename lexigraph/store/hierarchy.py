"""A concept's place in its ontology: what it is a kind of, its own kinds, and its other relations."""

from dataclasses import dataclass, field

from lexigraph.core.relations import HAS_KIND, IS_KIND, phrase_of
from lexigraph.core.schema import CONCEPT, EDGES
from lexigraph.store.cross_references import Counterpart, CrossReference, counterparts, cross_references
from lexigraph.store.engine import EdgeFilter, View, in_order
from lexigraph.store.lookup import Concept

_DEEPEST = 30


@dataclass(frozen=True)
class PlacedConcept:
    """`ancestors` is one chain from a parent up to a root. `relations` has the other links, in both directions.

    `near_synonyms` are by scope: broad, narrow or related. `counterparts` are in other ontologies, and share an id.
    """

    id: str
    name: str | None
    gloss: str | None
    names: list[str]
    parents: list[Concept]
    ancestors: list[Concept]
    children: list[Concept]
    relations: dict[str, list[Concept]]
    near_synonyms: dict[str, list[str]] = field(default_factory=dict)
    cross_references: list[CrossReference] = field(default_factory=list)
    counterparts: list[Counterpart] = field(default_factory=list)


def place(view: View, key: str) -> PlacedConcept:
    parents, children, relations = _links(view, key)
    chain: list[str] = []
    above = parents
    while above and above[0] not in [key, *chain] and len(chain) < _DEEPEST:
        chain.append(above[0])
        above = [row["end"] for row in _triples(view, above[0], "start") if phrase_of(row["relation"]) == IS_KIND]
    keys = [key, *parents, *chain, *children, *(other for others in relations.values() for other in others)]
    concepts = {row["id"]: Concept(**row) for row in view.nodes(CONCEPT, keys).to_pylist()}
    names = in_order(view.edges(EDGES["NAMES"], EdgeFilter([key], "end")))["start"].unique().to_pylist()

    def by_name(others: list[str]) -> list[Concept]:
        return sorted((concepts[other] for other in others), key=lambda concept: (concept.name or concept.id).lower())

    own = concepts[key]
    ancestors = [concepts[other] for other in chain]
    related = {relation: by_name(others) for relation, others in sorted(relations.items())}
    return PlacedConcept(
        key,
        own.name,
        own.gloss,
        names,
        by_name(parents),
        ancestors,
        by_name(children),
        related,
        _near_synonyms(view, key),
        cross_references(view, key),
        counterparts(view, key),
    )


def near_concepts(view: View, words: list[str]) -> dict[str, list[Concept]]:
    """The concepts of which any of `words` is a broad, narrow or related synonym, by that scope."""
    rows = in_order(view.edges(EDGES["NEAR_SYNONYM"], EdgeFilter(words))).to_pylist()
    concepts = {row["id"]: Concept(**row) for row in view.nodes(CONCEPT, [row["end"] for row in rows]).to_pylist()}
    found: dict[str, list[Concept]] = {}
    for scope, key in dict.fromkeys((row["scope"] or "related", row["end"]) for row in rows):
        found.setdefault(scope, []).append(concepts[key])
    return found


def _near_synonyms(view: View, key: str) -> dict[str, list[str]]:
    rows = in_order(view.edges(EDGES["NEAR_SYNONYM"], EdgeFilter([key], "end"))).to_pylist()
    found: dict[str, list[str]] = {}
    for scope, word in dict.fromkeys((row["scope"] or "related", row["start"]) for row in rows):
        found.setdefault(scope, []).append(word)
    return found


def _links(view: View, key: str) -> tuple[list[str], list[str], dict[str, list[str]]]:
    parents: dict[str, None] = {}
    children: dict[str, None] = {}
    relations: dict[str, dict[str, None]] = {}
    outgoing = _triples(view, key, "start")
    for row in outgoing:
        relation = phrase_of(row["relation"])
        if relation == IS_KIND:
            parents[row["end"]] = None
        elif relation == HAS_KIND:
            children[row["end"]] = None
        else:
            relations.setdefault(row["relation"] or "related", {})[row["end"]] = None
    stated = {row["end"] for row in outgoing}
    for row in _triples(view, key, "end"):
        relation = phrase_of(row["relation"])
        if relation == IS_KIND:
            children[row["start"]] = None
        elif relation == HAS_KIND:
            parents[row["start"]] = None
        elif row["start"] not in stated:  # WordNet states most relations both ways.
            relations.setdefault(f"inverse {row['relation'] or 'related'}", {})[row["start"]] = None
    return list(parents), list(children), {relation: list(others) for relation, others in relations.items()}


def _triples(view: View, key: str, side: str) -> list[dict[str, str]]:
    return in_order(view.edges(EDGES["RELATED"], EdgeFilter([key], side))).to_pylist()
