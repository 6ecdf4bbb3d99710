"""Collects concepts, names, triples and definitions from any reader into one graph."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

import pyarrow as pa

from lexigraph.core.errors import InputError
from lexigraph.core.graph import Graph, edge_table
from lexigraph.core.words import tidy

LONGEST_KEY = 1_000
"""Neo4j cannot index a key of more than about 8 kB, and both engines must take the same sources."""


class Knowledge:
    """What one source says. Repeats are kept once, and `skipped` counts what was left out, by reason."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.skipped: Counter[str] = Counter()
        self._concepts: dict[str, tuple[str | None, str | None]] = {}
        self._names: dict[tuple[str, str], int] = {}
        self._triples: dict[tuple[str, str, str], None] = {}
        self._definitions: dict[str, tuple[str, str | None]] = {}
        self._defined: dict[tuple[str, str], int] = {}
        self._senses: Counter[str] = Counter()

    def __bool__(self) -> bool:
        return bool(self._triples or self._names or self._defined)

    def concept(self, key: str, names: Iterable[tuple[str, int]], gloss: str | None = None) -> None:
        """Add a concept. Each name comes with the rank of this sense among that word's senses, from 0."""
        words = [(tidy(word), rank) for word, rank in names if word.strip()]
        self._concepts[key] = (words[0][0] if words else None, gloss or None)
        for word, rank in words:
            self._names.setdefault((word, key), rank)
            if gloss:
                self.define(word, gloss, rank=rank)

    def relate(self, head: str, relation: str, tail: str) -> None:
        if (head, tail, relation) in self._triples:
            self.skipped["repeated triple"] += 1
        self._triples[head, tail, relation] = None

    def define(self, word: str, text: str, url: str | None = None, rank: int | None = None) -> None:
        word, text = tidy(word), tidy(text)
        if not word or not text:
            self.skipped["no word" if text else "no definition"] += 1
            return
        key = hashlib.blake2b(f"{self.source}\n{url}\n{text}".encode(), digest_size=8).hexdigest()
        if (word, key) in self._defined:
            self.skipped["repeated definition"] += 1
            return
        self._definitions[key] = (text, url)
        self._defined[word, key] = self._senses[word] if rank is None else rank
        self._senses[word] += 1

    def graph(self) -> Graph:
        for key in chain(self._concepts, self._senses):
            if len(key) > LONGEST_KEY:
                raise InputError(
                    f"`{key[:40]}...` has {len(key)} characters, and a word or concept may have {LONGEST_KEY}. "
                    "Check that the columns are the right way round."
                )
        name, gloss = _columns(self._concepts.values(), 2)
        text, url = _columns(self._definitions.values(), 2)
        head, tail, relation = _columns(self._triples, 3)
        source = pa.repeat(self.source, len(text))
        nodes = {
            "Concept": pa.table({"id": list(self._concepts), "name": name, "gloss": gloss}),
            "Definition": pa.table({"id": list(self._definitions), "text": text, "source": source, "url": url}),
        }
        edges = {"RELATED": edge_table("RELATED", self.source, head, tail, relation=relation)}
        for edge, ranks in (("NAMES", self._names), ("DEFINED_AS", self._defined)):
            edges[edge] = edge_table(edge, self.source, *_columns(ranks, 2), rank=list(ranks.values()))
        return Graph.from_keys(edges, nodes)


def _columns(rows: Any, width: int) -> list[pa.Array]:
    return [pa.array([row[column] for row in rows], pa.string()) for column in range(width)]
