"""The stored edges behind the links that `neighbors` and `paths` give."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from lexigraph.core.graph import among
from lexigraph.core.schema import EDGES
from lexigraph.store.engine import EdgeFilter, View, in_order
from lexigraph.store.neighbors import INVERSE, READ_BOTH_WAYS, SYNONYM, UNNAMED, Neighbor
from lexigraph.store.senses import Senses


class _Edge(NamedTuple):
    name: str
    start: str
    end: str


_Row = dict[str, Any]
_Routes = dict[str, list[_Edge]]
"""For each name that a word stands for, the edges that lead there. The nearest is first: the word itself."""


def edges_of_links(view: View, links: Sequence[Neighbor], sources: Sequence[str] = ()) -> dict[str, pa.Table]:
    """The stored edges that make up some links, by type, with those that lead to a variant or a long form.

    Two nodes may be joined many times: by several sources, relations or distances. A link gets only its own edge.
    A step that leads to that edge comes from the link's source if it can, else from one of `sources`.
    """
    routes = _routes(view, list({word for link in links for word in (link.of, link.word)}))
    parts = [(link, ways) for link in links for ways in _choices(link, routes)]
    stored = _stored(view, {edge for _, ways in parts for way in ways for edge in way})
    rows = defaultdict(list)
    for name, table in stored.items():
        for row in table.to_pylist():
            rows[_Edge(name, row["start"], row["end"])].append(row)
    used: dict[str, dict[tuple, _Row]] = defaultdict(dict)
    for link, ways in parts:
        for name, row in _best_way(link, ways, rows, sources):
            used[name][tuple(row.values())] = row
    return {name: in_order(pa.Table.from_pylist([*used[name].values()], stored[name].schema)) for name in sorted(used)}


def _best_way(
    link: Neighbor, ways: list[list[_Edge]], rows: dict[_Edge, list[_Row]], sources: Sequence[str]
) -> list[tuple[str, _Row]]:
    """The shortest chain whose edges are all stored, as the type and the row of each."""

    def preference(row: _Row) -> tuple[bool, bool]:
        return row["source"] != link.source, row["source"] not in sources

    for way in ways:
        candidates = [rows[edge] for edge in way]
        if way[-1].name != "NAMES":
            candidates[-1] = [row for row in candidates[-1] if _is_own_edge(link, row)]
        if all(candidates):
            return [(edge.name, min(found, key=preference)) for edge, found in zip(way, candidates, strict=True)]
    return []


def _is_own_edge(link: Neighbor, row: _Row) -> bool:
    if link.via and (row["relation"] or UNNAMED) != link.relation.removeprefix(INVERSE):
        return False
    if row["source"] is not None and link.source not in (None, row["source"]):
        return False
    stated = {"weight": link.weight, "count": link.count, "distance": link.distance}
    return all(row.get(name) == value for name, value in stated.items() if value is not None)


def _choices(link: Neighbor, routes: dict[str, _Routes]) -> list[list[list[_Edge]]]:
    """For each part of a link, the chains of edges that could make it, shortest first."""
    backwards = link.relation.startswith(INVERSE)
    if link.via:
        parts = [
            [[*route, _Edge("NAMES", name, concept)] for name, route in routes[word].items()]
            for word, concept in zip((link.of, link.word), link.via, strict=True)
        ]
        if link.relation != SYNONYM:
            start, end = link.via[::-1] if backwards else link.via
            parts.append([[_Edge("RELATED", start, end)]])
        return parts
    name = link.relation.removeprefix(INVERSE)
    ways = []
    for holder, route in routes[link.of].items():
        if not backwards:
            ways.append([*route, _Edge(name, holder, link.word)])
        if backwards or EDGES[name].symmetric:
            ways.append([*route, _Edge(name, link.word, holder)])
    return [ways]


def _routes(view: View, words: list[str]) -> dict[str, _Routes]:
    senses = Senses(view, words)
    every_name = list({name for word in words for name in senses.names(word)})
    steps = defaultdict(list)
    for kind in READ_BOTH_WAYS:
        for edge in _listed(kind, in_order(view.edges(EDGES[kind], EdgeFilter(every_name)))):
            steps[edge.start].append((edge.end, edge))
            steps[edge.end].append((edge.start, edge))
    found = {}
    for word in words:
        routes: _Routes = {word: []}
        waiting = [word]
        while waiting:
            name = waiting.pop(0)
            for other, edge in steps[name]:
                if other not in routes and other in senses.names(word):
                    routes[other] = [*routes[name], edge]
                    waiting.append(other)
        found[word] = routes
    return found


def _stored(view: View, edges: set[_Edge]) -> dict[str, pa.Table]:
    """By type, the stored edges between the starts and the ends of `edges`."""
    found = {}
    for name in {edge.name for edge in edges}:
        wanted = [edge for edge in edges if edge.name == name]
        table = view.edges(EDGES[name], EdgeFilter(list({edge.start for edge in wanted})))
        found[name] = in_order(table.filter(among(table["end"], {edge.end for edge in wanted})))
    return found


def _listed(name: str, table: pa.Table) -> list[_Edge]:
    return [_Edge(name, *ends) for ends in zip(table["start"].to_pylist(), table["end"].to_pylist(), strict=True)]
