"""A knowledge graph by term: the concepts that each names, and the links from those, in both directions."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import Graph, among
from lexigraph.index.arrays import Pairs, Rows
from lexigraph.index.terms.passages import Passages
from lexigraph.text.identifiers import LOOSE_MAPPINGS, looks_like_id, standard_id

MOST_SENSES = 6  # Later senses are too rare to be what a sentence means.
SENSES_OF_A_TERM = 4 * MOST_SENSES  # WordNet ranks them separately in four parts of speech.


@dataclass(frozen=True)
class Names:
    """An entry for each NAMES edge. `by_term` and `by_concept` find them, the commonest sense and the label first."""

    concept: np.ndarray
    form: np.ndarray
    rank: np.ndarray
    is_general: np.ndarray  # It is from a dictionary of the whole language.
    by_term: Rows
    by_concept: Rows


@dataclass(frozen=True)
class Links:
    """The triples, read from both ends. A `direction` is twice a relation's number, plus 1 from tail to head.

    A bundle is the links of one concept in one direction.
    """

    relations: list[str]
    bundles: Rows  # By concept, the narrowest first.
    direction: np.ndarray  # By bundle.
    targets: Rows  # By bundle.
    between: Pairs  # For two concepts, 1 more than the narrowest bundle that joins them.
    sources: list[str]
    source_of: Pairs  # For a bundle and one of its targets, the place of that triple's source.

    @classmethod
    def of(cls, graph: Graph) -> "Links":
        head, tail = graph.ends("RELATED")
        column = graph.edges["RELATED"]["relation"].fill_null("related")
        relations = pc.unique(column).sort()
        number = pc.index_in(column, relations).to_numpy()
        start = np.concatenate([head, tail])
        target = np.concatenate([tail, head])
        direction = np.concatenate([2 * number, 2 * number + 1])
        sizes = Pairs.counted(start, direction)
        bundle = Pairs(sizes.keys, np.arange(len(sizes.keys))).get(start, direction)
        owner, bundle_direction = sizes.sides()
        narrowest_first = np.lexsort((direction, sizes.values[bundle]))
        sources = graph.edges["RELATED"]["source"].fill_null("")
        distinct = pc.unique(sources).sort()
        source = np.tile(pc.index_in(sources, distinct).to_numpy(), 2)
        by_source = np.argsort(source, kind="stable")
        return cls(
            relations.to_pylist(),
            Rows.grouped(owner, np.arange(len(owner)), len(graph.nodes["Concept"]), -sizes.values),
            bundle_direction.astype(np.int32),
            Rows.grouped(bundle, target, len(owner), -target),
            Pairs.of(start[narrowest_first], target[narrowest_first], bundle[narrowest_first].astype(np.int32) + 1),
            distinct.to_pylist(),
            Pairs.of(bundle[by_source], target[by_source], source[by_source]),
        )

    def source(self, bundle: int, target: int) -> str:
        return self.sources[int(self.source_of.get(bundle, target))]

    def relation(self, direction: int) -> str:
        return self.relations[direction // 2]

    def arrow(self, direction: int) -> str:
        """A link as a path shows it."""
        name = self.relation(direction)
        return f"<-[{name}]-" if direction % 2 else f"-[{name}]->"


@dataclass(frozen=True)
class Facts:
    """`twins` joins a concept to one whose id it gives as a cross-reference."""

    ids: list[str]
    label_texts: list[str]  # As the graph spells them. A concept with no name has its id.
    names: Names
    links: Links
    twins: Rows

    def senses(self, terms: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The concepts that some terms name, and their twins: a position in `terms`, a concept, and its NAMES edge."""
        owner, edges = self.names.by_term.first(terms, most)
        is_likely = self.names.rank[edges] < MOST_SENSES
        owner = owner[is_likely]
        edges = edges[is_likely]
        concepts = self.names.concept[edges]
        origin, twins = self.twins.first(concepts)
        origin = np.concatenate([np.arange(len(concepts)), origin])
        return owner[origin], np.concatenate([concepts, twins]), edges[origin]

    def labels(self, concepts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The form of each concept's first name, after its position in `concepts`."""
        owner, edges = self.names.by_concept.first(concepts, 1)
        return owner, self.names.form[edges]


@dataclass(frozen=True)
class Knowledge(Facts):
    """`glosses` has a passage for each concept."""

    glosses: Passages
    gloss_texts: list[str]


def path_to(answer: str, path: str) -> str:
    """A path that ends at the answer itself, where its last concept has another label."""
    return path if path.lower().endswith(f" {answer.lower()}") else f"{path} -[also called]-> {answer}"


def twins_of(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Each concept that refers to another's id, and that other, as an ontology's disease does to a table's OMIM id."""
    exact = ~among(graph.edges["XREF"]["relation"], LOOSE_MAPPINGS)
    referring, referred = (ends[exact] for ends in graph.ends("XREF"))
    ids = [standard_id(key) if looks_like_id(key) else None for key in graph.keys("Concept").to_pylist()]
    concept_with_id = pc.index_in(graph.keys("ExternalId"), pa.array(ids, pa.string()), skip_nulls=True)
    other = concept_with_id.fill_null(-1).to_numpy()[referred]
    is_twin = (other >= 0) & (other != referring)
    return referring[is_twin], other[is_twin]
