"""The one interface that a graph database implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import pyarrow as pa

from lexigraph.core.graph import among, edge_schema
from lexigraph.core.schema import OPTIONAL_COLUMNS, EdgeType, NodeType
from lexigraph.store.change import GraphChange
from lexigraph.store.integrity.damage import Damage
from lexigraph.store.records import Load, State


@dataclass(frozen=True)
class EdgeFilter:
    """Which edges to pull: those whose `side` (`start` or `end`) is one of `keys`, and that pass the rest."""

    keys: Sequence[str] | None = None
    side: str = "start"
    sources: Sequence[str] | None = None
    least_weight: float | None = None
    without_sources: Sequence[str] = ()

    def conditions(self, edge: EdgeType) -> list[str]:
        """Cypher conditions on the edge `e`, which both engines read."""
        found = [] if self.sources is None else ["e.source IN $sources"]
        if self.without_sources:
            found.append("NOT coalesce(e.source, '') IN $without")
        if self.least_weight is not None and "weight" in edge.properties:
            if "weight" in OPTIONAL_COLUMNS.get(edge.name, ()):  # A fact that states no weight is not a weak one.
                found.append("(e.weight IS NULL OR e.weight >= $least)")
            else:
                found.append("coalesce(e.weight, 1.0) >= $least")
        return found

    @property
    def parameters(self) -> dict[str, Any]:
        least = float(self.least_weight or 0)
        return {"sources": list(self.sources or ()), "without": list(self.without_sources), "least": least}


EVERY_EDGE = EdgeFilter()


@dataclass(frozen=True)
class Query:
    """A user's Cypher statement and its limits."""

    text: str
    parameters: dict[str, Any] = field(default_factory=dict)
    limit: int = 10_000
    timeout: float = 30


class Rows(list[dict[str, Any]]):
    """A query's rows. `truncated` says that the row cap cut them. A second column `a` is named `a (2)`."""

    def __init__(self, columns: Sequence[str], rows: Sequence[Sequence[Any]], limit: int) -> None:
        self.columns = _distinct(columns)
        super().__init__(dict(zip(self.columns, row, strict=True)) for row in rows[:limit])
        self.truncated = len(rows) > limit


def _distinct(columns: Sequence[str]) -> list[str]:
    names: list[str] = []
    for column in columns:
        numbered = (f"{column} ({number})" for number in count(2))
        free = (name for name in numbered if name not in names and name not in columns)
        names.append(next(free) if column in names else column)
    return names


def where(conditions: Sequence[str]) -> str:
    return f"WHERE {' AND '.join(conditions)}" if conditions else ""


class View(ABC):
    """The graph as of one committed write."""

    @abstractmethod
    def nodes(self, node: NodeType, keys: Sequence[str] | None = None) -> pa.Table:
        """All nodes of a label, or those of `keys` that exist."""

    @abstractmethod
    def edges(self, edge: EdgeType, only: EdgeFilter = EVERY_EDGE) -> pa.Table:
        """Edges in their stored direction, with keys for endpoints."""

    @abstractmethod
    def words_from(self, prefix: str, limit: int) -> list[str]:
        """The shortest words that begin with `prefix`."""

    @abstractmethod
    def count(self, kind: NodeType | EdgeType) -> int: ...

    @abstractmethod
    def query(self, query: Query) -> Rows:
        """Run a user's statement, refusing any that writes."""


def touching(view: View, edge: EdgeType, keys: dict[str, set[str]], only: EdgeFilter) -> pa.Table:
    """Edges with either end among `keys`, by label, each once."""
    starts = sorted(keys.get(edge.start.label, ()))
    ends = sorted(keys.get(edge.end.label, ()))
    parts = [edge_schema(edge).empty_table()]
    if starts:
        parts.append(view.edges(edge, replace(only, keys=starts)))
    if ends:
        incoming = view.edges(edge, replace(only, keys=ends, side="end"))
        parts.append(incoming.filter(~among(incoming["start"], starts if edge.start == edge.end else [])))
    return pa.concat_tables(parts)


def in_order(table: pa.Table) -> pa.Table:
    """Edges in an order that does not depend on the engine."""
    return table.sort_by([(column, "ascending") for column in table.column_names])


class Engine(ABC):
    """A write is `stage`, then the catalog's commit, then `settle`. Only the commit changes what a view shows."""

    name: str

    @abstractmethod
    def require_free(self) -> None:
        """Refuse a database that holds someone else's graph."""

    @abstractmethod
    def create(self) -> None:
        """Prepare an empty graph for a new workspace."""

    @abstractmethod
    def view(self, state: State) -> View: ...

    @abstractmethod
    def damage(self, state: State) -> list[Damage]:
        """What is wrong with the graph's files, after reading all of them."""

    def stamp(self) -> str:
        """Something that changes when another client adds to the graph or deletes from it."""
        return "0"

    def has_room(self, state: State) -> bool:
        """Whether the workspace's disk has the room that a write to the graph takes."""
        return True

    @abstractmethod
    def stage(self, state: State, load: Load, change: GraphChange) -> None:
        """Prepare the graph without the source `load.replaces`, and with `change`."""

    @abstractmethod
    def upgrade(self, state: State, load: Load) -> None:
        """Prepare the same graph, with the labels, edge types and properties that an older format lacks."""

    @abstractmethod
    def curate(self, state: State, load: Load, query: Query) -> Rows:
        """Run a user's statement that may write."""

    @abstractmethod
    def settle(self, state: State) -> None:
        """Delete what `state.pending` left unused, committed or not. Safe to repeat after a crash."""

    @abstractmethod
    def close(self) -> None: ...
