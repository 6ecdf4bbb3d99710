"""Links between words: stored edges, and the steps through concepts that people read as one link."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import strength
from lexigraph.core.relations import INVERSE
from lexigraph.core.schema import CONCEPT, EDGES, PIECE_EDGES, WORD, Role, edges_with
from lexigraph.store.engine import EdgeFilter, View, in_order, touching
from lexigraph.store.senses import Senses, ranked_targets

READ_BOTH_WAYS = edges_with(Role.SAME_TERM)
"""The edges between the names of one term. Read backwards, they are `inverse VARIANT_OF` and `inverse ABBREVIATES`."""
_BETWEEN_TERMS = tuple(name for name in edges_with(Role.TERM_USE, Role.LIKENESS) if EDGES[name].start == WORD)
# A whole word's own neighbours come before those of word pieces.
_BETWEEN_TOKENS = tuple(sorted(PIECE_EDGES, key=lambda name: name != "OCCURS_WITH"))
WORD_RELATIONS = (*READ_BOTH_WAYS, *_BETWEEN_TERMS, *_BETWEEN_TOKENS)
SYNONYM = "synonym"
UNNAMED = "related"
"""The relation of a triple that states none."""


@dataclass(frozen=True)
class Neighbor:
    """`word` is a neighbour `of` another. `relation` is an edge type, `synonym`, or a relation between concepts.

    `via` has the ids of those concepts: the one that `of` names, then the one that `word` names. A term has the links
    of its other spellings, and a short form has the concepts of its commonest long form.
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
    """The `top` neighbours under each relation, or under one: a term's own names, then facts, then statistics."""
    senses = Senses(view, [word])
    wanted = relation.upper() if relation else None
    groups: list[list[Neighbor]] = []
    for name in READ_BOTH_WAYS:
        for label, read in ((name, leaving), (INVERSE + name, arriving)):
            if wanted in (None, name, label.upper()):
                holders = [word] if name == "VARIANT_OF" else senses.spellings[word]
                groups.append(_each_once(as_neighbors(read(view, name, holders, only), label), word))
    if wanted not in WORD_RELATIONS:
        for label, links in _facts(view, senses, word, only).items():
            if wanted in (None, "NAMES" if label == SYNONYM else "RELATED", label.upper()):
                groups.append(links)
    for name in _BETWEEN_TERMS:
        if wanted in (None, name):
            holders = senses.spellings[word] if name == "CO_OCCURS" else senses.names(word)
            links = _each_once(as_neighbors(leaving(view, name, holders, only), name), word)
            groups.append(links if wanted else _without_repeats(view, links, senses.names(word)))
    for name in _BETWEEN_TOKENS:
        if wanted in (None, name):
            edges = leaving(view, name, [word], only)
            groups.append(as_neighbors((edges if wanted else _pieces_last(edges))[:top], name))
    return [link for links in groups for link in links[:top]]


def _each_once(links: list[Neighbor], word: str) -> list[Neighbor]:
    """The links of several spellings as links of `word`, with the first to each neighbour from each source."""
    found: dict[tuple[str, str | None], Neighbor] = {}
    for link in links:
        if link.word != word:
            found.setdefault((link.word, link.source), replace(link, of=word))
    return list(found.values())


def _without_repeats(view: View, links: list[Neighbor], own_names: list[str]) -> list[Neighbor]:
    """Leave out the term's own names, and synonyms: words with no definition that it or an earlier word lacks."""
    definitions = ranked_targets(view, "DEFINED_AS", list({*own_names, *(link.word for link in links)}))
    shown = {key for name in own_names for key in definitions[name]}
    kept = []
    for link in links:
        own = definitions[link.word]
        if link.word not in own_names and not (own and shown.issuperset(own)):
            kept.append(link)
            shown.update(own)
    return kept


def _pieces_last(edges: pa.Table) -> pa.Table:
    is_piece = pc.starts_with(edges["end"], "##")
    return pa.concat_tables([edges.filter(pc.invert(is_piece)), edges.filter(is_piece)])


def _facts(view: View, senses: Senses, word: str, only: EdgeFilter) -> dict[str, list[Neighbor]]:
    """By relation: the synonyms, with the word's senses taking turns, then one name for each related concept."""
    synonyms: dict[str, list[Neighbor]] = defaultdict(list)
    related: dict[tuple[str, str], Neighbor] = {}
    own_names = senses.names(word)
    for link in through_concepts(view, senses, only):
        sense, concept = link.via
        if link.relation != SYNONYM:
            related.setdefault((link.relation, concept), link)
        elif link.word not in own_names:
            synonyms[sense].append(link)
    found = {SYNONYM: _distinct(filter(None, chain(*zip_longest(*synonyms.values()))))}
    for relation in sorted({relation for relation, _ in related}):
        found[relation] = _distinct(link for link in related.values() if link.relation == relation)
    return found


def _distinct(links: Iterable[Neighbor]) -> list[Neighbor]:
    """Two ontologies often differ only in a name's capitals."""
    found: dict[str, Neighbor] = {}
    for link in links:
        found.setdefault(link.word.lower(), link)
    return list(found.values())


def leaving(view: View, name: str, words: Sequence[str], only: EdgeFilter) -> pa.Table:
    """The edges of a word-to-word type that start at `words`, strongest first. Symmetric ones are turned round."""
    edges = view.edges(EDGES[name], replace(only, keys=words))
    if EDGES[name].symmetric:
        edges = pa.concat_tables([edges, arriving(view, name, words, only)])
    return _strongest_first(edges)


def arriving(view: View, name: str, words: Sequence[str], only: EdgeFilter) -> pa.Table:
    """The edges from other words that end at `words`, turned round, strongest first."""
    edges = view.edges(EDGES[name], replace(only, keys=words, side="end"))
    edges = edges.filter(pc.not_equal(edges["start"], edges["end"]))
    return _strongest_first(edges.rename_columns({"start": "end", "end": "start"}).select(edges.schema.names))


def _strongest_first(edges: pa.Table) -> pa.Table:
    edges = in_order(edges)
    return edges.take(np.argsort(-strength(edges), kind="stable"))


def as_neighbors(edges: pa.Table, name: str) -> list[Neighbor]:
    return [Neighbor(row.pop("end"), name, of=row.pop("start"), **row) for row in edges.to_pylist()]


def through_concepts(
    view: View, senses: Senses, only: EdgeFilter, follows: Callable[[str], bool] = lambda relation: True
) -> Iterator[Neighbor]:
    """Every name of the same and related concepts, from each word's first sense to its last."""
    concepts = senses.targets("NAMES")
    steps = {key: [(key, SYNONYM, None)] if follows(SYNONYM) else [] for keys in concepts.values() for key in keys}
    if not steps:
        return
    triples = in_order(touching(view, EDGES["RELATED"], {"Concept": set(steps)}, only)).to_pylist()
    triples = [row for row in triples if follows(row["relation"] or UNNAMED)]
    stated = {(row["start"], row["end"]) for row in triples}
    for row in triples:
        relation = row["relation"] or UNNAMED
        if row["start"] in steps:
            steps[row["start"]].append((row["end"], relation, row["source"]))
        if row["end"] in steps and (row["end"], row["start"]) not in stated:
            steps[row["end"]].append((row["start"], INVERSE + relation, row["source"]))
    names = _names(view, list({key for found in steps.values() for key, _, _ in found}), only)
    for word, keys in concepts.items():
        for sense in keys:
            for key, relation, source in steps[sense]:
                for name, name_source in names[key]:
                    if name != word:
                        yield Neighbor(name, relation, source or name_source, of=word, via=(sense, key))


def _names(view: View, concepts: list[str], only: EdgeFilter) -> dict[str, list[tuple[str, str | None]]]:
    """The words that name each concept, with their sources. The concept's own name is first."""
    own = {row["id"]: row["name"] for row in view.nodes(CONCEPT, concepts).to_pylist()}
    rows = in_order(view.edges(EDGES["NAMES"], replace(only, keys=concepts, side="end"))).sort_by("rank").to_pylist()
    names = defaultdict(list)
    for row in sorted(rows, key=lambda row: row["start"] != own[row["end"]]):
        names[row["end"]].append((row["start"], row["source"]))
    return names
