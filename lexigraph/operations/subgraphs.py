"""Choosing a subgraph."""

from collections.abc import Sequence

from lexigraph.core.errors import require_at_least, require_choice
from lexigraph.core.schema import EDGES
from lexigraph.operations.naming import source_files
from lexigraph.operations.runs import pick_source
from lexigraph.store.engine import in_order
from lexigraph.store.export.pull import Selection, pull, pull_around, with_nodes
from lexigraph.store.export.subgraph import Subgraph
from lexigraph.store.link_edges import edges_of_links
from lexigraph.store.lookup import find_word
from lexigraph.store.neighbors import Neighbor
from lexigraph.store.storage import Snapshot
from lexigraph.store.vectors import load_vectors

Names = str | Sequence[str] | None


def subgraph(
    now: Snapshot,
    around: Names,
    hops: int,
    relations: Names,
    sources: Names,
    min_weight: float | None,
    top: int | None,
    vectors: str | None,
) -> Subgraph:
    require_at_least(0, hops=hops)
    require_at_least(1, top=top)
    for source in _listed(sources):
        if source not in now.catalog.sources():  # An edge added by Cypher may name any source.
            require_choice("source", source, sorted(pull(now.graph, Selection()).sources()))
    table = None
    if vectors:
        table = load_vectors(now.folder("vectors", pick_source(now, "vectors", vectors).name))
    edge_types, concept_relations = _edge_types(now, _listed(relations))
    selection = Selection(edge_types, concept_relations, _listed(sources) or None, min_weight, top)
    seeds = [find_word(now.graph, word) for word in _listed(around)]
    graph = pull_around(now.graph, seeds, hops, selection) if seeds else pull(now.graph, selection)
    features = table.features(graph.keys("Word").to_pylist()) if table else None
    edges = {name: in_order(table) for name, table in graph.edges.items()}
    return Subgraph(graph.nodes, edges, features, source_files(now))


def subgraph_of(now: Snapshot, links: Sequence[Neighbor], sources: Sequence[str]) -> Subgraph:
    graph = with_nodes(now.graph, edges_of_links(now.graph, links, sources), [])
    return Subgraph(graph.nodes, graph.edges, protected=source_files(now))


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _edge_types(now: Snapshot, relations: list[str]) -> tuple[tuple[str, ...], list[str] | None]:
    """Edge types, and the relations that RELATED is narrowed to. A concept relation brings NAMES, to reach words."""
    if not relations:
        return tuple(EDGES), None
    types = {relation.upper() for relation in relations} & EDGES.keys()
    concept_relations = [relation for relation in relations if relation.upper() not in EDGES]
    narrowed_to = None
    if concept_relations:
        stored = now.graph.edges(EDGES["RELATED"])["relation"].drop_null()
        known = [*EDGES, *sorted(stored.unique().to_pylist())]
        for relation in concept_relations:
            require_choice("relation", relation, known)
        if "RELATED" not in types:
            narrowed_to = concept_relations
        types |= {"NAMES", "RELATED"}
    return tuple(name for name in EDGES if name in types), narrowed_to
