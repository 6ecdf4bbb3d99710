"""Links between words: stored edges, and the steps through concepts that people read as one link."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import among, strength
from lexigraph.core.schema import EDGES, WORD
from lexigraph.store.engine import EdgeFilter, View, in_order, touching
from lexigraph.store.lookup import ranked_targets

WORD_RELATIONS = tuple(name for name, edge in EDGES.items() if edge.start == edge.end == WORD)
SYNONYM, INVERSE = "synonym", "inverse "


@dataclass(frozen=True)
class Neighbor:
    """`word` is a neighbour `of` another. `relation` is an edge type, `synonym`, or a relation between concepts.

    `via` has the ids of those concepts: the one that `of` names, then the one that `word` names.
    """

    word: str
    relation: str
    source: str | None
    weight: float | None = None
    count: int | None = None
    distance: int | None = None
    of: str = ""
    via: tuple[str, ...] = ()


def neighbors(view: View, word: str, relation: str | None, top: int, only: EdgeFilter) -> list[Neighbor]:
    """The `top` strongest neighbours under each relation, or under one."""
    wanted = relation.upper() if relation else None
    found: list[Neighbor] = []
    if wanted not in WORD_RELATIONS:
        taken = Counter[str]()
        for neighbor in through_concepts(view, [word], only):
            kind = "NAMES" if neighbor.relation == SYNONYM else "RELATED"
            if wanted in (None, kind, neighbor.relation.upper()) and taken[neighbor.relation] < top:
                taken[neighbor.relation] += 1
                found.append(neighbor)
        found.sort(key=lambda neighbor: (neighbor.relation != SYNONYM, neighbor.relation))
    for name in WORD_RELATIONS:
        if wanted in (None, name):
            found += as_neighbors(leaving(view, name, [word], only)[:top], name)
    return found


def leaving(view: View, name: str, words: Sequence[str], only: EdgeFilter) -> pa.Table:
    """The edges of a word-to-word type that start at `words`, strongest first. Symmetric ones are turned round."""
    edges = view.edges(EDGES[name], replace(only, keys=words))
    if EDGES[name].symmetric:
        back = view.edges(EDGES[name], replace(only, keys=words, side="end"))
        back = back.filter(pc.not_equal(back["start"], back["end"]))
        edges = pa.concat_tables(
            [edges, back.rename_columns({"start": "end", "end": "start"}).select(edges.schema.names)]
        )
    edges = in_order(edges)
    return edges.take(np.argsort(-strength(edges), kind="stable"))


def as_neighbors(edges: pa.Table, name: str) -> list[Neighbor]:
    return [Neighbor(row.pop("end"), name, of=row.pop("start"), **row) for row in edges.to_pylist()]


def through_concepts(view: View, words: Sequence[str], only: EdgeFilter) -> Iterator[Neighbor]:
    """Words for the same and related concepts, from each word's first sense to its last."""
    senses = ranked_targets(view, "NAMES", words)
    steps = {key: [(key, SYNONYM, None)] for keys in senses.values() for key in keys}
    if not steps:
        return
    triples = in_order(touching(view, EDGES["RELATED"], {"Concept": set(steps)}, only)).to_pylist()
    stated = {(row["start"], row["end"]) for row in triples}
    for row in triples:
        relation = row["relation"] or "related"
        if row["start"] in steps:
            steps[row["start"]].append((row["end"], relation, row["source"]))
        if row["end"] in steps and (row["end"], row["start"]) not in stated:
            steps[row["end"]].append((row["start"], INVERSE + relation, row["source"]))
    reached, names = list({key for found in steps.values() for key, _, _ in found}), defaultdict(list)
    for row in (
        in_order(view.edges(EDGES["NAMES"], replace(only, keys=reached, side="end"))).sort_by("rank").to_pylist()
    ):
        names[row["end"]].append((row["start"], row["source"]))
    for word, keys in senses.items():
        seen = set()
        for sense in keys:
            for key, relation, source in steps[sense]:
                for name, name_source in names[key]:
                    if name != word and (name, relation) not in seen:
                        seen.add((name, relation))
                        yield Neighbor(name, relation, source or name_source, of=word, via=(sense, key))


def edges_behind(view: View, links: Sequence[Neighbor]) -> dict[str, pa.Table]:
    """The stored edges that make up some links, by type."""
    pairs: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for link in links:
        if link.via:
            pairs["NAMES"] |= {(link.of, link.via[0]), (link.word, link.via[1])}
            if link.relation != SYNONYM:
                start, end = link.via[::-1] if link.relation.startswith(INVERSE) else link.via
                pairs["RELATED"].add((start, end))
        else:
            pairs[link.relation].add((link.of, link.word))
            if EDGES[link.relation].symmetric:
                pairs[link.relation].add((link.word, link.of))
    found = {}
    for name, wanted in pairs.items():
        edges = view.edges(EDGES[name], EdgeFilter([start for start, _ in wanted]))
        edges = edges.filter(among(edges["end"], {end for _, end in wanted}))
        ends = zip(edges["start"].to_pylist(), edges["end"].to_pylist(), strict=True)
        found[name] = in_order(edges.filter(np.array([pair in wanted for pair in ends], bool)))
    return found
