"""A graph and a text, from which every answer is read."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any, Generic, TypeVar

from lexigraph.core.graph import Graph, among
from lexigraph.index.parts import Parts
from lexigraph.index.rejected import Rejected
from lexigraph.index.search import TextSearch
from lexigraph.index.text import Text

T = TypeVar("T")


class Index(ABC):
    """`parts` has what has been built from it so far. A workspace's index is a `store.live_index.LiveIndex`."""

    parts: Parts

    @property
    def rejected(self) -> Rejected:
        return Rejected()

    @abstractmethod
    def graph(self, types: Sequence[str]) -> Graph:
        """A graph that has at least these edge types."""

    @property
    @abstractmethod
    def text(self) -> Text:
        """Every document but a test split, which `evaluate` needs unseen."""

    @property
    def search(self) -> TextSearch:
        return self.kept("search", TextSearch, lambda: TextSearch.of(self.text.sentences["text"]))

    def kept(self, name: str, kind: type[T], build: Callable[[], T]) -> T:
        """A part that is slow to build. A workspace keeps it on disk until its next write."""
        return self.parts.get(name, build)

    def made_outside(self, name: str, kind: type[T], build: Callable[["Index"], T]) -> T:
        """As `kept`, for a part that a model builds. That takes long and reads the index, so no thread waits for it."""
        name = f"{name}-{self.rejected.digest}"
        part = self.stored(name, kind) or build(self)
        return self.kept(name, kind, lambda: part)

    def stored(self, name: str, kind: type[T]) -> T | None:
        """A part, if it has been built."""
        return self.parts.built(name)

    @property
    def own_terms(self) -> list[str]:
        """The corpora's terms, the best first."""
        return []

    def of_corpora(self, corpora: Collection[str], types: Sequence[str]) -> "Index":
        """Without the text and the edges of the other corpora."""
        others = set(self.text.documents["source"].unique().to_pylist()) - {None, *corpora}
        graph = self.graph(types)
        edges = {name: table.filter(~among(table["source"], others)) for name, table in graph.edges.items()}
        return FixedIndex(Graph(graph.nodes, edges), self.text.where(~self.text.is_from(others)), self.rejected)


class FixedIndex(Index):
    """Of a graph and a text in memory."""

    def __init__(self, graph: Graph, text: Text, rejected: Rejected | None = None) -> None:
        self._rejected = rejected or Rejected()
        self._graph = graph
        self._text = text
        self.parts = Parts()

    def graph(self, types: Sequence[str]) -> Graph:
        return self._graph

    @property
    def text(self) -> Text:
        return self._text

    @property
    def rejected(self) -> Rejected:
        return self._rejected

    def read(self, reader: Callable[[Index], T]) -> T:
        return reader(self)


ReadIndex = Callable[[Callable[[Index], Any]], Any]
"""Calls a function with an index as it is now, and returns the result. `FixedIndex.read` is one."""


class Derived(Generic[T]):
    """What a model makes of an index. It is made again whenever the index has changed since it was last asked for."""

    def __init__(self, read: ReadIndex, make: Callable[[Index], T]) -> None:
        self._read = read
        self._make = make
        self._last: tuple[Parts, T] | None = None
        self._making = threading.Lock()

    def __call__(self) -> T:
        with self._making:
            self._last = last = self._read(self._current)
        return last[1]

    def _current(self, index: Index) -> tuple[Parts, T]:
        if self._last and self._last[0] is index.parts:
            return self._last
        return index.parts, self._make(index)
