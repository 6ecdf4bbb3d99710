"""A graph and a text, arranged for looking up what they say about words."""

import copy
import re
import zlib
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lexigraph.core.entries import is_entry
from lexigraph.core.graph import numbers, strength
from lexigraph.core.ragged import rank_within
from lexigraph.core.schema import IMPUTE_EDGES
from lexigraph.index.field import outside_the_field
from lexigraph.index.index import Index, ReadIndex
from lexigraph.index.names import general_sources
from lexigraph.index.search import TextSearch
from lexigraph.index.words.concepts import Concepts, edges_by
from lexigraph.text.keys import is_short_form
from lexigraph.text.tokens import phrase_keys
from lexigraph.text.words import fold, spellings

# Indexing all of an encyclopedia's definitions takes as long as a dozen scans of them. So a search for a few phrases
# indexes only the definitions that a scan finds.
MOST_PHRASES_TO_SCAN = 64
FEWEST_DEFINITIONS_TO_SCAN = 20_000
_LONGEST_PATTERN = 40
_LONGEST_FIRST_HALF = 20


@dataclass(frozen=True)
class Request:
    """A word to impute. A `definition` stands in for whatever the graph says that the word means.

    Several definitions go on a line each. `in_the_field` asks for the sense that the field's own sources give it.
    """

    word: str
    definition: str | None = None
    examples: tuple[str, ...] = ()
    in_the_field: bool = False


@dataclass(frozen=True)
class Definitions:
    """Definitions of requests. `rank` is a sense's place within its source, and `exact` is false for a folded match."""

    request: np.ndarray
    text: pa.Array
    rank: np.ndarray
    exact: np.ndarray


class Matches(NamedTuple):
    """A word's position in the list asked about, a node that spells it, and how far that spelling is (0 if exact)."""

    position: np.ndarray
    node: np.ndarray
    distance: np.ndarray


class Lexicon:
    """A node is a word's place in `words`. A row, throughout this package, is its place in the vector table.

    `texts` are the definitions. The sources in `preferred` have the last word on what they define.
    With `read`, the search of the definitions is kept in the workspace.
    """

    def __init__(self, index: Index, edges_read: Sequence[str] = IMPUTE_EDGES, read: ReadIndex | None = None) -> None:
        self._parts, self._read = index.parts, read
        self.graph = graph = index.graph(edges_read)
        self.text = index.text
        self.search = index.search
        self.preferred: tuple[str, ...] = ()
        self.words: list[str] = graph.keys("Word").to_pylist()
        self.texts = graph.nodes["Definition"]["text"].combine_chunks().fill_null("")
        edges = graph.edges["DEFINED_AS"]
        self._defining, self._definition = graph.ends("DEFINED_AS")
        self._ranks = numbers(edges, "rank", 0)
        source_names = edges["source"].fill_null("").combine_chunks()
        encoded = pc.dictionary_encode(source_names)
        self._sources = encoded.indices.to_numpy()
        self.definition_sources: list[str] = encoded.dictionary.to_pylist()
        self._defined = edges_by(self._defining, len(self.words), self._ranks, self._definition)

    def preferring(self, sources: Sequence[str]) -> "Lexicon":
        other = copy.copy(self)
        other.preferred = tuple(sources)
        return other

    @cached_property
    def _by_fold(self) -> dict[str, list[int]]:
        groups: dict[str, list[int]] = {}
        for node, word in enumerate(self.words):
            groups.setdefault(fold(word), []).append(node)
        return groups

    @cached_property
    def defined(self) -> np.ndarray:
        """Which words have a definition."""
        return np.bincount(self._defining, minlength=len(self.words)) > 0

    @cached_property
    def concepts(self) -> Concepts:
        return Concepts(self.graph)

    @cached_property
    def _described(self) -> np.ndarray:
        return self.defined | self.concepts.named

    @cached_property
    def headwords(self) -> np.ndarray:
        """For each definition, a word that it defines: the first in the alphabet, so that engines agree."""
        nodes = np.zeros(len(self.texts), np.int64)
        last_first = np.argsort(-self._defining, kind="stable")
        nodes[self._definition[last_first]] = self._defining[last_first]
        return nodes

    @cached_property
    def dictionaries(self) -> list[str]:
        """The sources of definitions that cover the whole language."""
        return general_sources(self.graph.keys("Word").take(self._defining), self.graph.edges["DEFINED_AS"]["source"])

    @cached_property
    def field_sources(self) -> list[str]:
        """The sources of definitions that are the user's own glossaries and ontologies."""
        return sorted(set(self.definition_sources) - outside_the_field(self.graph))

    @cached_property
    def glossaries(self) -> list[str]:
        """The sources of definitions that are neither dictionaries nor knowledge graphs."""
        names = self.graph.keyed("NAMES")
        graphs = pc.unique(names["source"].filter(~is_entry(names["end"]))).to_pylist()
        return [name for name in self.field_sources if name not in graphs]

    def definitions_with(self, phrases: Collection[str]) -> tuple[TextSearch, np.ndarray]:
        """A search of at least the definitions that have some phrases, and the number of each one that it has."""
        if len(phrases) > MOST_PHRASES_TO_SCAN or len(self.texts) < FEWEST_DEFINITIONS_TO_SCAN:
            return self._definition_search, np.arange(len(self.texts))
        longest = [max(key.split(" "), key=len) for key in [*phrase_keys(list(phrases)), *phrases] if key]
        pattern = "|".join(re.escape(token.encode(errors="replace").decode()[:_LONGEST_PATTERN]) for token in longest)
        holds = pc.match_substring_regex(self.texts, pattern or "$^", ignore_case=True)
        return TextSearch.of(self.texts.filter(holds)), np.flatnonzero(holds.to_numpy(zero_copy_only=False))

    @cached_property
    def _definition_search(self) -> TextSearch:
        build = partial(TextSearch.of, self.texts)
        if self._read is None or len(self.texts) < FEWEST_DEFINITIONS_TO_SCAN:
            return build()
        name = f"definition-search-{zlib.crc32(self.texts.buffers()[1]):x}"  # Another export may have another order.
        return self._read(lambda index: index.kept(name, TextSearch, build) if index.parts is self._parts else build())

    @cached_property
    def related_terms(self) -> sparse.csr_array:
        return self.graph.matrix("CO_OCCURS", strength(self.graph.edges["CO_OCCURS"]))

    @cached_property
    def company(self) -> sparse.csr_array:
        """Corpus neighbours, by the score that ranks them for people."""
        pieces = self.graph.matrix("PMI", strength(self.graph.edges["PMI"]))
        whole_words = self.graph.matrix("OCCURS_WITH", strength(self.graph.edges["OCCURS_WITH"]))
        return pieces + whole_words

    @cached_property
    def overlaps(self) -> sparse.csr_array:
        return self.graph.matrix("OVERLAPS")

    def matches(self, words: Sequence[str]) -> Matches:
        """Every spelling that the graph has of each word."""
        found = []
        for position, word in enumerate(words):
            for node in self._spellings_of(word):
                found.append((position, node, _distance(word, self.words[node])))
        return Matches(*np.array(found, np.int64).reshape(-1, 3).T)

    def _spellings_of(self, word: str) -> Sequence[int]:
        """`WAS` and `was` are kept apart, unless only the other of the two has a meaning in the graph."""
        nodes = self._by_fold.get(fold(word), ())
        if len(nodes) < 2:
            return nodes
        alike = self._alike(word, nodes)
        return alike if len(alike) == len(nodes) or any(self._described[node] for node in alike) else nodes

    def _alike(self, word: str, nodes: Sequence[int]) -> list[int]:
        is_short = is_short_form(word)
        return [node for node in nodes if is_short_form(self.words[node]) == is_short]

    def describes(self, word: str) -> bool:
        """Whether some spelling of a word has a definition."""
        return any(self.defined[node] for node in self._by_fold.get(fold(word), ()))

    def definitions_from(self, word: str, sources: Collection[str]) -> list[str]:
        """What some sources say that a word means. A short form and an ordinary word never answer for each other."""
        if not sources:
            return []
        nodes = self._alike(word, self._by_fold.get(fold(word), ()))
        _, edges = self._defined.first(np.array(nodes, np.int64))
        own = [edge for edge in edges.tolist() if self.definition_sources[self._sources[edge]] in sources]
        return [self.texts[self._definition[edge]].as_py() for edge in own]

    def sources_describing(self, word: str) -> list[str]:
        """The sources that define this very spelling, or name a concept by it."""
        nodes = np.array([node for node in self._by_fold.get(fold(word), ()) if self.words[node] == word], np.int64)
        if not len(nodes):
            return []
        _, definitions = self._defined.first(nodes)
        _, names = self.concepts.senses.first(nodes)
        sources = {self.definition_sources[source] for source in self._sources[definitions]}
        sources.update(self.graph.edges["NAMES"]["source"][edge].as_py() or "" for edge in names.tolist())
        return sorted(sources)

    def respellings(self, word: str) -> list[str]:
        """The same letters with a space more or less, if the graph has that: `black hole` for `blackhole`."""
        folded = fold(word)
        if " " in folded:
            tried = [folded.replace(" ", "")]
        else:
            tried = [f"{folded[:cut]} {folded[cut:]}" for cut in range(2, min(len(folded) - 1, _LONGEST_FIRST_HALF))]
        return [spelling for spelling in tried if spelling in self._by_fold]

    def with_same_stem(self, word: str) -> tuple[str, int]:
        """The defined word that starts most like this one, and how many letters they share."""
        folded = fold(word)
        at = bisect_left(self._defined_in_order, folded)
        others = [other for other in self._defined_in_order[max(at - 1, 0) : at + 2] if other != folded]
        shared = {other: len(commonprefix([folded, other])) for other in others}  # noqa: RUF071 (letters, not paths)
        best = max(shared, key=lambda other: (shared[other], -len(other)), default="")
        return best, shared.get(best, 0)

    @cached_property
    def _defined_in_order(self) -> list[str]:
        words = self.graph.keys("Word").filter(self.defined)
        return pc.unique(pc.utf8_lower(words.filter(pc.utf8_is_alpha(words)))).sort().to_pylist()

    def concept_name(self, concept: int) -> str:
        concepts = self.graph.nodes["Concept"]
        return concepts["name"][concept].as_py() or concepts["id"][concept].as_py()

    def path_of(self, link: int) -> str:
        """A link of `concepts` as the triple that the graph has."""
        start = self.concept_name(self._link_starts[link])
        end = self.concept_name(self.concepts.target[link])
        number = self.concepts.relation[link]
        stated = len(self.concepts.relations) // 2
        if number >= stated:
            return f"{end} -[{self.concepts.relations[number - stated]}]-> {start}"
        return f"{start} -[{self.concepts.relations[number]}]-> {end}"

    @cached_property
    def _link_starts(self) -> np.ndarray:
        concepts, links = self.concepts.links.first(np.arange(len(self.graph.nodes["Concept"])))
        return concepts[np.argsort(links)]

    def closest(self, words: Sequence[str], having: np.ndarray) -> np.ndarray:
        """Each word's closest node among those where `having` is true, or -1."""
        position, nodes, distance = self.matches(words)
        keep = having[nodes]
        position = position[keep]
        best = rank_within(position, -distance[keep]) == 0
        found = np.full(len(words), -1)
        found[position[best]] = nodes[keep][best]
        return found

    def definitions(self, requests: Sequence[Request]) -> Definitions:
        """The graph's definitions of the requests that bring none, followed by those that the others bring."""
        stored = self._stored_definitions(words_to_look_up(requests))
        lines = [list(filter(str.strip, (request.definition or "").splitlines())) for request in requests]
        described = [at for at, own in enumerate(lines) for _ in own]
        given = pa.array([line for own in lines for line in own], pa.string())
        return Definitions(
            request=np.concatenate([stored.request, described]).astype(np.int64),
            text=pa.concat_arrays([stored.text, given]),
            rank=np.concatenate([stored.rank, np.zeros(len(described))]),
            exact=np.concatenate([stored.exact, np.ones(len(described), bool)]),
        )

    def _stored_definitions(self, words: Sequence[str]) -> Definitions:
        """Each source gives the definitions of its closest spelling, so `Polish` and `polish` stay apart."""
        matches = self.matches(words)
        match, edge = self._defined.first(matches.node)
        position = matches.position[match]
        distance = matches.distance[match]

        _, word_and_source = np.unique(position * 2**32 + self._sources[edge], return_inverse=True)
        least_distance = np.full(len(edge), np.iinfo(np.int64).max)
        np.minimum.at(least_distance, word_and_source, distance)
        keep = distance == least_distance[word_and_source]
        if self.preferred:
            numbers = [at for at, name in enumerate(self.definition_sources) if name in self.preferred]
            is_preferred = np.isin(self._sources[edge], numbers)
            keep &= is_preferred | ~np.isin(position, position[is_preferred])

        texts = self.texts.take(self._definition[edge[keep]])
        return Definitions(position[keep], texts, self._ranks[edge[keep]], exact=distance[keep] == 0)


def words_to_look_up(requests: Sequence[Request]) -> list[str]:
    """A request that brings its own definition is left blank, so that it matches nothing in the graph."""
    return ["" if request.definition else request.word for request in requests]


def _distance(word: str, spelling: str) -> int:
    if spelling == word:
        return 0
    closest_first = spellings(word)
    return closest_first.index(spelling) if spelling in closest_first else len(closest_first)
