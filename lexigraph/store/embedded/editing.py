"""Applying a change to a copy of a Ladybug file, which costs what it changes and one pass over the bytes.

Ladybug can lose keys from its index when nodes are added to a table that has some. So the result is checked, and given
up for a new build if anything is amiss. It also keeps the bytes of what it deletes. So a change that removes or
revises any text is a new build too.
"""

import logging
import shutil
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.errors import StoreError
from lexigraph.core.graph import among, edge_schema, endpoints, rows_by_key
from lexigraph.core.schema import DOCUMENT, EDGES, NODES, EdgeType, NodeType
from lexigraph.store.change import EDGE_KEY, GraphChange, matching
from lexigraph.store.embedded import building
from lexigraph.store.embedded.building import by_position
from lexigraph.store.embedded.view import EmbeddedView, opened
from lexigraph.store.engine import EdgeFilter

log = logging.getLogger(__name__)

# Deleting an edge takes about as long as reading and writing this many, so a table that loses more is written anew.
_COPIES_A_DELETE = 15
# A file is built anew when over half of it is free pages, unless they are too few to matter.
_FREE_BYTES_TO_IGNORE = 16 << 20
# Looking up more keys than this takes longer than reading all the nodes.
_MOST_KEYS = 5_000
# A filter compares each node with each key, which past this many takes longer than reading all the edges.
_MOST_KEYS_IN_A_FILTER = 300


class _GiveUp(Exception):
    """A new build would be faster, or the edited file is wrong."""


def edit(path: Path, current: EmbeddedView, change: GraphChange) -> bool:
    """Write `current`, as `change` leaves it, to `path`. Says whether it did: if not, no file is left."""
    try:
        _Edit(current, change).write(path)
    except (_GiveUp, StoreError) as reason:
        log.info("The graph is built anew: %s", reason)
        for leftover in path.parent.glob(f"{path.name}*"):
            leftover.unlink()
        return False
    return True


def finds_every_key(path: Path) -> bool:
    with opened(path, read_only=True) as view:
        return _index_is_whole(view, NODES.values())


def _index_is_whole(view: EmbeddedView, nodes: Iterable[NodeType]) -> bool:
    """Each node's key is looked up in the index, and must lead back to that node."""
    for node in nodes:
        look_up = f"MATCH (a:{node.label}) WITH a.{node.key} AS key MATCH (b:{node.label} {{{node.key}: key}})"
        if view.run(f"{look_up} RETURN count(*)", 1)[0][0].as_py() != view.count(node):
            return False
    return True


class _Edit:
    """Reads what must go from `current`, and writes only to the copy."""

    def __init__(self, current: EmbeddedView, change: GraphChange) -> None:
        self._current = current
        self._change = change
        self._loose_ends: dict[str, list[pa.Array]] = {label: [] for label in NODES}
        self._moved = pa.table({})
        self._expected: list[tuple[NodeType | EdgeType, int]] = []

    def write(self, path: Path) -> None:
        if not any(map(self._current.count, NODES.values())):
            raise _GiveUp("it is empty")
        if self._change.documents_gone:
            raise _GiveUp("documents go")
        nodes = {label: self._new(node) for label, node in NODES.items()}
        shutil.copyfile(self._current.path, path)
        with opened(path, read_only=False) as target:
            for label, new in nodes.items():
                building.copy_nodes(target, label, new)
            if len(self._moved):
                target.run(
                    "LOAD FROM $rows MATCH (d:Document {id: c0}) SET d.split = c1", 1, rows=by_position(self._moved)
                )
            for edge in EDGES.values():
                self._write_edges(target, edge)
            for label, node in NODES.items():
                deleted = 0 if node.owned else self._delete_bare(target, node)
                self._expected.append((node, self._current.count(node) + len(nodes[label]) - deleted))
        self._verify(path, grown=[NODES[label] for label, new in nodes.items() if len(new)])

    def _new(self, node: NodeType) -> pa.Table:
        """The added nodes that the graph lacks."""
        added = self._change.added.nodes[node.label]
        if not len(added):
            return added
        stored = self._current.nodes(node, added[node.key].to_pylist() if len(added) <= _MOST_KEYS else None)
        is_stored = among(added[node.key], stored[node.key])
        known = added.filter(is_stored)
        before = rows_by_key(stored, node.key, known[node.key].combine_chunks())
        texts = [column for column in known.column_names if column != "split"]
        if not known.select(texts).equals(before.select(texts)):
            raise _GiveUp("nodes change")
        if node == DOCUMENT:  # An edit may move a document to another split, which leaves no text behind.
            self._moved = known.filter(~matching(known, before, ["id", "split"])).select(["id", "split"])
        return added.filter(~is_stored)

    def _write_edges(self, target: EmbeddedView, edge: EdgeType) -> None:
        name = edge.name
        removed = self._change.removed.get(name, edge_schema(edge).empty_table())
        added = len(self._change.added.edges[name])
        if not (len(removed) or added):
            return
        total = self._current.count(edge)
        kept = edge_schema(edge).empty_table()
        if len(removed) * _COPIES_A_DELETE <= total or not total:
            gone = self._delete(target, edge, removed)
            staying = total - len(gone)
        else:
            kept, gone = self._change.split(name, self._current.edges(edge), None)
            staying = len(kept)
            target.run(f"DROP TABLE {name}")
            target.run("CHECKPOINT")  # Only now may the new table use the old one's pages.
            building.create_edge_table(target, edge)
        for node, side in ((edge.start, "start"), (edge.end, "end")):
            self._loose_ends[node.label].append(pc.unique(gone[side]).cast(pa.string()))
        building.copy_edges(target, name, kept, self._change.added)
        self._expected.append((edge, staying + added))

    def _delete(self, target: EmbeddedView, edge: EdgeType, removed: pa.Table) -> pa.Table:
        if not len(removed):
            return removed.select(["start", "end"])
        starts = pc.unique(removed["start"]).to_pylist()
        gone = self._current.edges(edge, EdgeFilter(starts if len(starts) <= _MOST_KEYS else None))
        gone = gone.filter(matching(gone, removed, EDGE_KEY))
        if len(gone):
            first = f"a.{edge.start.key}"
            is_removed = f"{first} = c0 AND b.{edge.end.key} = c1 AND e.source = c2"
            if len(starts) <= _MOST_KEYS_IN_A_FILTER:
                is_removed = f"{first} IN $near AND {is_removed}"
            pattern = f"(a:{edge.start.label})-[e:{edge.name}]->(b:{edge.end.label})"
            query = f"LOAD FROM $rows MATCH {pattern} WHERE {is_removed} DELETE e"
            target.run(query, 1, near=starts, rows=by_position(gone.group_by(EDGE_KEY).aggregate([])))
        return gone.select(["start", "end"])

    def _delete_bare(self, target: EmbeddedView, node: NodeType) -> int:
        """Delete the nodes that lost their last edge, and say how many that were."""
        keys = pc.unique(pa.concat_arrays([pa.array([], pa.string()), *self._loose_ends[node.label]]))
        added = self._change.added
        for rows in endpoints(added.edges, node):
            keys = keys.filter(~among(keys, added.keys(node.label).take(pc.unique(rows))))
        if not len(keys):
            return 0
        find = f"LOAD FROM $rows MATCH (n:{node.label} {{{node.key}: c0}})"
        bare = target.run(f"{find} WHERE NOT EXISTS {{ MATCH (n)-[]-() }} RETURN c0", 1, rows=pa.table({"c0": keys}))
        if len(bare) and not self._change.loses_no_word:
            raise _GiveUp("nodes go")
        if len(bare):
            target.run(f"{find} DELETE n", 1, rows=by_position(bare))
        return len(bare)

    def _verify(self, path: Path, grown: list[NodeType]) -> None:
        with opened(path, read_only=True) as result:
            if any(result.count(kind) != count for kind, count in self._expected):
                raise _GiveUp("a table has the wrong number of rows")
            if not _index_is_whole(result, grown):
                raise _GiveUp("the index lost keys")
            free = result.run("CALL disk_size_info() WHERE category = 'free_space' RETURN size_bytes")[0][0].as_py()
        if free > max(path.stat().st_size / 2, _FREE_BYTES_TO_IGNORE):
            raise _GiveUp("most of the file is unused")
