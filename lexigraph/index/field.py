"""What belongs to the user's field, and not to a dictionary or an encyclopedia: its sources and its concepts."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from lexigraph.core.entries import is_entry
from lexigraph.core.fetched import LOOKED_UP
from lexigraph.core.graph import Graph, among
from lexigraph.core.relations import HAS_KIND, IS_KIND, phrase_of
from lexigraph.index.names import general_sources
from lexigraph.index.rejected import Rejected
from lexigraph.text.identifiers import looks_like_id

ENCYCLOPEDIA = 100_000
"""A glossary with more definitions is an encyclopedia or a dictionary. Its entries are not concepts."""
_WIKIMEDIA = r"^https?://[^/]*\.(wikipedia|wiktionary)\.org/"


def outside_the_field(graph: Graph) -> set[str]:
    """The sources that are about everything: general dictionaries, encyclopedias and live look-ups."""
    found = {LOOKED_UP}
    for edge in ("NAMES", "DEFINED_AS"):
        found.update(general_sources(graph.keys("Word").take(graph.ends(edge)[0]), graph.edges[edge]["source"]))
    of_ontologies = ~is_entry(graph.keys("Concept"))[graph.ends("NAMES")[1]]
    ontologies = set(graph.edges["NAMES"]["source"].filter(of_ontologies).unique().to_pylist())
    definitions = graph.nodes["Definition"]
    is_a_page = pc.match_substring_regex(definitions["url"], _WIKIMEDIA).fill_null(False)
    sizes = (
        definitions.append_column("page", is_a_page).group_by("source").aggregate([("page", "mean"), ("id", "count")])
    )
    for row in sizes.to_pylist():
        if row["source"] not in ontologies and (row["id_count"] > ENCYCLOPEDIA or row["page_mean"] == 1):
            found.add(row["source"])
    return found


@dataclass(frozen=True)
class FieldConcepts:
    """A concept is a place in `ids` and `glosses`. Its names lie together in `names`, from `starts`, its label first.

    `child` and `parent` have an entry for each link of the hierarchy. A concept with no definition has an empty gloss.
    """

    ids: list[str]
    glosses: list[str]
    names: list[str]
    starts: np.ndarray
    child: np.ndarray
    parent: np.ndarray

    @classmethod
    def of(cls, graph: Graph, rejected: Rejected) -> "FieldConcepts":
        naming = graph.edges["NAMES"]
        naming = naming.filter(~among(naming["source"], outside_the_field(graph)))
        words = graph.keys("Word").take(naming["start"]).to_pylist()
        names: dict[int, set[str]] = {}
        for word, concept, is_rejected in zip(words, naming["end"].to_pylist(), rejected.among(words), strict=True):
            if not is_rejected and not looks_like_id(word):
                names.setdefault(concept, set()).add(word)
        rows = graph.nodes["Concept"].take(np.array(list(names), int)).to_pylist()
        kept = sorted(zip(rows, names, strict=True), key=lambda pair: pair[0]["id"])
        listed = [sorted(names[at], key=lambda name: (name != row["name"], name)) for row, at in kept]

        number = np.full(len(graph.nodes["Concept"]), -1)
        number[[at for _, at in kept]] = np.arange(len(kept))
        start, end = (number[ends] for ends in graph.ends("RELATED"))
        relations = graph.edges["RELATED"]["relation"]
        distinct = relations.unique().drop_null().to_pylist()
        up, down = (among(relations, [one for one in distinct if phrase_of(one) == way]) for way in (IS_KIND, HAS_KIND))
        links = np.concatenate([np.stack([start, end])[:, up], np.stack([end, start])[:, down]], axis=1)
        child, parent = np.unique(links[:, (links >= 0).all(axis=0) & (links[0] != links[1])], axis=1)
        return cls(
            [row["id"] for row, _ in kept],
            [row["gloss"] or "" for row, _ in kept],
            [name for own in listed for name in own],
            np.cumsum([0, *map(len, listed)]),
            child,
            parent,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def names_of(self, concept: int) -> list[str]:
        return self.names[self.starts[concept] : self.starts[concept + 1]]

    @cached_property
    def labels(self) -> list[str]:
        return [self.names[start] for start in self.starts[:-1].tolist()]

    @cached_property
    def owner(self) -> np.ndarray:
        """Each name's concept."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def children(self) -> np.ndarray:
        """How many each concept has."""
        return np.bincount(self.parent, minlength=len(self))

    def parents_of(self, concept: int) -> list[int]:
        start, end = np.searchsorted(self.child, [concept, concept + 1])
        return self.parent[start:end].tolist()

    @cached_property
    def meanings(self) -> Counter[str]:
        """How many concepts each name has, in lower case."""
        return Counter(name for name, _ in set(zip(map(str.lower, self.names), self.owner.tolist(), strict=True)))

    def only(self, concepts: np.ndarray) -> "FieldConcepts":
        """`concepts` are in order."""
        is_kept = np.isin(self.child, concepts) & np.isin(self.parent, concepts)
        return FieldConcepts(
            [self.ids[at] for at in concepts],
            [self.glosses[at] for at in concepts],
            [name for at in concepts for name in self.names_of(at)],
            np.cumsum([0, *np.diff(self.starts)[concepts]]),
            np.searchsorted(concepts, self.child[is_kept]),
            np.searchsorted(concepts, self.parent[is_kept]),
        )
