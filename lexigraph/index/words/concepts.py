"""A graph's concepts, arranged for walking."""

import numpy as np
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, numbers
from lexigraph.index.arrays import Rows


def edges_by(start: np.ndarray, size: int, rank: np.ndarray, ties: np.ndarray) -> Rows:
    """The numbers of the edges at each start, by rising `rank`. `ties` makes the order the same on any engine."""
    order = np.lexsort((ties, rank))
    return Rows.grouped(start[order], order, size)


class Concepts:
    """Words' concepts and their relations. A triple that has no reverse is also followed back, as `inverse ...`.

    `word`, `concept` and `rank` have an entry for each NAMES edge. `senses` finds those edges by word, and `names` by
    concept, the commonest sense first. `named` says which words have any.

    `target`, `relation` and `fan_out` have an entry for each link, and `links` finds them by the concept at their
    start. `relation` indexes `relations`. `fan_out` counts the links of that relation from the same concept.
    """

    def __init__(self, graph: Graph) -> None:
        size = len(graph.nodes["Concept"])
        self.word, self.concept = graph.ends("NAMES")
        self.rank = numbers(graph.edges["NAMES"], "rank", 0)
        self.senses = edges_by(self.word, len(graph.nodes["Word"]), self.rank, self.concept)
        self.names = edges_by(self.concept, size, self.rank, self.word)
        self.named = np.bincount(self.word, minlength=len(graph.nodes["Word"])) > 0

        head, tail = (ends.astype(np.int64) for ends in graph.ends("RELATED"))
        column = graph.edges["RELATED"]["relation"].fill_null("related")
        stated = pc.unique(column).sort()
        codes = pc.index_in(column, stated).to_numpy()
        one_way = ~np.isin(tail * size + head, head * size + tail)
        names = stated.to_pylist()
        self.relations: list[str] = names + [f"inverse {name}" for name in names]
        start = np.concatenate([head, tail[one_way]])
        self.target = np.concatenate([tail, head[one_way]])
        self.relation = np.concatenate([codes, codes[one_way] + len(stated)])
        start_and_relation = start * len(self.relations) + self.relation
        _, group, counts = np.unique(start_and_relation, return_inverse=True, return_counts=True)
        self.fan_out = counts[group]
        # A concept's one hypernym comes before its hundred hyponyms.
        self.links = edges_by(start, size, self.fan_out, self.target * len(self.relations) + self.relation)
