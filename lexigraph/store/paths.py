"""A short chain of links between two words, searched from both ends a hop at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import among
from lexigraph.core.schema import EDGES
from lexigraph.store.engine import EdgeFilter, View
from lexigraph.store.neighbors import (
    INVERSE,
    READ_BOTH_WAYS,
    SYNONYM,
    WORD_RELATIONS,
    Neighbor,
    arriving,
    as_neighbors,
    leaving,
    through_concepts,
)
from lexigraph.store.senses import Senses
from lexigraph.text.words import STOP_WORDS

MOST_LINKS = 6
FRONTIER = 150
"""How many words of each kind of link the search goes on from. Two hops from a hub would reach most of the graph."""
_DIRECT = tuple(name for name in WORD_RELATIONS if name in READ_BOTH_WAYS or EDGES[name].symmetric)
"""The edges that a path follows unless it is given relations. Word order says little about meaning."""

Reached = dict[str, Neighbor | None]


def find_path(
    view: View, first: str, second: str, only: EdgeFilter, relations: Sequence[str] | None = None
) -> list[Neighbor]:
    """Links from `first` to `second`, or none. They avoid stop words and pieces, which touch everything."""
    wanted = {relation.removeprefix(INVERSE).upper() for relation in relations or ()}
    reached: list[Reached] = [{first: None}, {second: None}]
    frontiers = [[first], [second]]
    for _ in range(MOST_LINKS if first != second else 0):
        side = int(len(frontiers[1]) < len(frontiers[0]))
        links = _step(view, frontiers[side], reached[side], reached[1 - side], only, wanted)
        reached[side] |= links
        if met := next((word for word in links if word in reached[1 - side]), None):
            return _back(reached[0], met)[::-1] + [_turned(link) for link in _back(reached[1], met)]
        frontiers[side] = list(links)
        if not links:
            break
    return []


def _step(view: View, words: list[str], own: Reached, goal: Reached, only: EdgeFilter, wanted: set[str]) -> Reached:
    """The best link to each new word that the search keeps. Facts come before statistics.

    `wanted` are the relations to follow, in capitals. If there are none, any will do.
    """

    def follows(relation: str) -> bool:
        edge_type = "NAMES" if relation == SYNONYM else "RELATED"
        return not wanted or relation.upper() in wanted or edge_type in wanted

    def chosen(ends: pa.Array) -> np.ndarray:
        meeting = among(ends, goal)
        if meeting.any():
            return np.flatnonzero(meeting)[:1]
        readable = pc.match_substring_regex(ends, r"^\p{L}").to_numpy(zero_copy_only=False)
        return np.flatnonzero(readable & ~among(ends, [*STOP_WORDS, *own]))[:FRONTIER]

    facts = list(through_concepts(view, Senses(view, words), only, follows))
    links = [facts[at] for at in chosen(pa.array([link.word for link in facts], pa.string()))]
    direct = [name for name in WORD_RELATIONS if name in wanted] if wanted else _DIRECT
    for name in direct:
        if any(link.word in goal for link in links):
            break
        edges = leaving(view, name, words, only)
        links += as_neighbors(edges.take(chosen(edges["end"])), name)
        if not EDGES[name].symmetric:
            edges = arriving(view, name, words, only)
            links += as_neighbors(edges.take(chosen(edges["end"])), INVERSE + name)
    found: Reached = {}
    for link in links:
        found.setdefault(link.word, link)
    return found


def _back(reached: Reached, word: str) -> list[Neighbor]:
    link = reached[word]
    return [link, *_back(reached, link.of)] if link else []


def _turned(link: Neighbor) -> Neighbor:
    relation = link.relation
    if relation != SYNONYM and (link.via or not EDGES[relation.removeprefix(INVERSE)].symmetric):
        relation = relation.removeprefix(INVERSE) if relation.startswith(INVERSE) else INVERSE + relation
    return replace(link, word=link.of, of=link.word, relation=relation, via=link.via[::-1])
