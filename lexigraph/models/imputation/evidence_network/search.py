"""Collecting all that the graph and the spelling say about words, as known words with weights.

A weight decides which candidates get a slot, and is where attention starts. Training then corrects it, so the formulas
here are rules of thumb. Saved runs were trained on them, and would answer differently if one changed.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from lexigraph.core.ragged import expand, rank_within
from lexigraph.index.words.contexts import DEFINITIONS, Contexts, find_contexts
from lexigraph.index.words.lexicon import Definitions, Lexicon
from lexigraph.index.words.senses import Sense
from lexigraph.models.imputation.backbone.method import Request
from lexigraph.models.imputation.evidence_network.features import GROUPS
from lexigraph.models.imputation.evidence_network.mentions import add_contexts, origin_of
from lexigraph.models.imputation.evidence_network.slots import Collector
from lexigraph.models.imputation.evidence_network.spelling import STEM_OR_ENDING, Part, Spelling
from lexigraph.models.imputation.evidence_network.stand_ins import StandIns
from lexigraph.text.keys import is_short_form
from lexigraph.text.word_sets import split_words
from lexigraph.text.words import STOP_WORDS, fold
from lexigraph.vectors.known import Known

# These bound the work for a word with many senses or neighbours. Each leaves more candidates than there are slots.
MOST_SENSES = 8
MOST_NEIGHBOURS = 40
MOST_SYNONYMS = 10
MOST_LINKS = 12
MOST_NAMES_OF_A_LINK = 3

# Every definition is read, to about a page.
MOST_DEFINITION_CHARACTERS = 5_000

# Each stand-in costs as much as a word that is asked for, so only the heaviest few of a group get one.
MOST_STAND_INS = {"definition": 2, "lemma": 1, "concept": 3, "term": 3, "mentioner": 1}

# A defined word with no vector stands in as a stem if it shares this many letters, and this share of both words.
SHORTEST_SHARED_STEM = 6
LEAST_SHARED_STEM = 0.7

# A definition names the kind of thing first, so a word eight places in weighs half as much.
OPENING_WORDS = 3
HALF_WEIGHT_PLACE = 8

# Brings the strength of corpus edges to about the scale of an example's words, with which they share slots.
CORPUS_SCALE = 20

# Below this, two words of ordinary length share only an ending such as "-ing".
WEAKEST_SPELLING = 0.12

# "(informal) Simple past of X". It opens a definition, so only the start is searched.
_FORM_OF = regex.compile(
    r"(?:\([^)]*\) *)*(?:[\w-]+ ){0,7}?(?:plural|singular|participle|tense|past|gerund|comparative|superlative"
    r"|form|spelling|misspelling|variant|synonym|abbreviation|acronym|initialism|clipping|contraction|diminutive|short)"
    r" (?:of|for) (\w[\w\p{N}' -]{0,60}?) *(?:[.,;:(]|$)",
    regex.IGNORECASE,
)
_FORM_OF_CHARACTERS = 200

_NOT_LOOKED_UP = -2


class Lookups:
    """What one model keeps between searches. `directions_of` gives the centred unit vectors of rows."""

    def __init__(self, lexicon: Lexicon, known: Known, directions_of: Callable[[np.ndarray], np.ndarray]) -> None:
        self.lexicon = lexicon
        self.known = known
        self.directions_of = directions_of
        self.spelling = Spelling(known)
        self._row_of_node = np.full(len(lexicon.words), _NOT_LOOKED_UP)

    def words_of(self, texts: pa.Array) -> tuple[np.ndarray, np.ndarray, pa.Array]:
        """For every word of some texts, its text's position, its row and itself."""
        text, words = split_words(texts)
        rows_of_distinct = self.known.rows(words.dictionary.to_pylist())
        return text, rows_of_distinct[words.indices.to_numpy()], words

    def rows_of(self, nodes: np.ndarray) -> np.ndarray:
        """The table rows of graph words, each looked up once."""
        new = np.unique(nodes[self._row_of_node[nodes] == _NOT_LOOKED_UP])
        self._row_of_node[new] = self.known.rows_as_written([self.lexicon.words[node] for node in new.tolist()])
        return self._row_of_node[nodes]

    @cached_property
    def is_uninformative(self) -> np.ndarray:
        """The rows that say nothing as a word's neighbours in a corpus."""
        flags = np.array([word in STOP_WORDS or not word[:1].isalpha() for word in self.known.table.words])
        # A corpus's edges are uncased, so its `AKU` would be read as the table's `aku`.
        rows = self.known.rows([symbol.lower() for symbol in self.lexicon.search.symbols()])
        flags[rows[rows >= 0]] = True
        return flags


@dataclass
class Search:
    """The search for some words. In every method, `word` holds positions in `senses`, and `rows` their evidence."""

    lookups: Lookups
    senses: Sequence[Sense]
    collector: Collector
    stand_ins: StandIns | None

    def __post_init__(self) -> None:
        self.lexicon = self.lookups.lexicon
        self.known = self.lookups.known
        self.names = [name for sense in self.senses for name in sense.names]
        self.owner_of_name = _owners([sense.names for sense in self.senses])

    def add_definitions(self) -> None:
        given = [Request(sense.word, text) for sense in self.senses for text in sense.definitions]
        owners = np.concatenate([self.owner_of_name, _owners([sense.definitions for sense in self.senses])])
        definitions = self.lexicon.definitions([*map(Request, self.names), *given])
        definitions = replace(definitions, request=owners[definitions.request])
        self._add_definition_words(definitions)
        self._add_lemmas(definitions)

    def _add_definition_words(self, definitions: Definitions) -> None:
        text, rows, spelled = self.lookups.words_of(
            pc.utf8_slice_codeunits(definitions.text, 0, MOST_DEFINITION_CHARACTERS)
        )
        place = np.arange(len(text)) - np.searchsorted(text, text)
        length = np.bincount(text)[text]
        word = definitions.request[text]
        rank = definitions.rank[text]

        rarity = _informativeness(np.where(rows < 0, len(self.known.table), rows))
        weight = rarity / ((1 + rank) * (1 + place / HALF_WEIGHT_PLACE) * np.sqrt(length))
        is_a_key_word = (rows < 0) & (rank == 0) & (place < HALF_WEIGHT_PLACE)
        unknown = np.flatnonzero(is_a_key_word)  # One that no source defines either would only add noise.
        is_a_key_word[unknown] = list(map(self.lexicon.describes, spelled.take(unknown).to_pylist()))
        rows = self._or_stand_ins("definition", word, rows, weight, lambda at: spelled[at].as_py(), is_a_key_word)
        features = {
            "place": np.log1p(place),
            "sense": np.log1p(rank),
            "length": np.log(length),
            "exact": definitions.exact[text],
        }
        self.collector.add("definition", word, rows, weight, features)
        is_opening = (place < OPENING_WORDS) & (rank == 0)
        self.collector.add("opening", word, np.where(is_opening, rows, -1), weight, features)

    def _add_lemmas(self, definitions: Definitions) -> None:
        matches = [_FORM_OF.match(text, 0, _FORM_OF_CHARACTERS) for text in definitions.text.to_pylist()]
        lemmas = [match[1] for match in matches if match]
        has_lemma = np.array([match is not None for match in matches], bool)
        word = definitions.request[has_lemma]
        rank = definitions.rank[has_lemma]
        rows = self.known.rows(lemmas)
        weight = 1 / (1 + rank)
        features = {"sense": np.log1p(rank), "exact": definitions.exact[has_lemma]}
        self.collector.add(
            "lemma", word, self._or_stand_ins("lemma", word, rows, weight, lemmas.__getitem__), weight, features
        )

        # "Plural of X" says little when X has no vector either, so X's own definitions are read too.
        unknown = np.flatnonzero(rows < 0)
        further = self.lexicon.definitions([Request(lemmas[at]) for at in unknown])
        borrowed = replace(further, request=word[unknown][further.request], exact=np.full(len(further.rank), -1.0))
        self._add_definition_words(borrowed)

    def add_long_forms_and_variants(self) -> None:
        """A name that has a row is read as the X of "plural of X" or "short for X" is."""
        rows = self.known.rows_as_written(self.names)
        self.collector.add("lemma", self.owner_of_name, rows, np.ones(len(rows)), {"sense": 0.0, "exact": 0.0})

    def add_overlaps(self) -> None:
        """Other spellings are read only for a name whose exact spelling has no definition."""
        name, nodes, distance = self.lexicon.matches(self.names)
        is_exact = distance == 0
        exactly_defined = name[is_exact & self.lexicon.defined[nodes]]
        read = np.flatnonzero(is_exact | ~np.isin(name, exactly_defined))
        at, others, jaccard = _neighbours(self.lexicon.overlaps, nodes[read])
        match = read[at]
        features = {"jaccard": jaccard, "exact": is_exact[match]}
        self.collector.add(
            "overlap", self.owner_of_name[name[match]], self.lookups.rows_of(others), jaccard**2, features
        )

    def add_concepts(self) -> None:
        concepts = self.lexicon.concepts
        nodes = self.lexicon.closest(self.names, concepts.named)
        named = np.flatnonzero(nodes >= 0)
        at, senses = concepts.senses.first(nodes[named], MOST_SENSES)
        word = self.owner_of_name[named[at]]
        self._add_synonyms(word, senses)
        self._add_related_names(word, senses)

    def _add_synonyms(self, word: np.ndarray, senses: np.ndarray) -> None:
        concepts = self.lexicon.concepts
        at, names = concepts.names.first(concepts.concept[senses], MOST_SYNONYMS)
        own_rank = 1 + concepts.rank[senses[at]]
        their_rank = 1 + concepts.rank[names]
        rows = self.lookups.rows_of(concepts.word[names])
        features = {"sense": np.log(own_rank), "their_sense": np.log(their_rank)}
        self.collector.add("synonym", word[at], rows, 1 / (own_rank * their_rank), features)

    def _add_related_names(self, word: np.ndarray, senses: np.ndarray) -> None:
        concepts = self.lexicon.concepts
        sense_of_link, links = concepts.links.first(concepts.concept[senses], MOST_LINKS)
        link_of_name, names = concepts.names.first(concepts.target[links], MOST_NAMES_OF_A_LINK)
        at = sense_of_link[link_of_name]
        links = links[link_of_name]

        own_rank = 1 + concepts.rank[senses[at]]
        their_rank = 1 + concepts.rank[names]
        fan_out = concepts.fan_out[links]
        weight = 1 / (own_rank * their_rank * np.sqrt(fan_out))
        features = {"sense": np.log(own_rank), "their_sense": np.log(their_rank), "fan_out": np.log(fan_out)}
        rows = self.lookups.rows_of(concepts.word[names])

        # A concept gets one stand-in, under its label, if none of its names has a vector.
        has_known_name = np.isin(link_of_name, link_of_name[rows >= 0])
        is_first_name = np.diff(link_of_name, prepend=-1) > 0
        lacking = is_first_name & ~has_known_name
        targets = concepts.target[links]
        rows = self._or_stand_ins(
            "concept", word[at], rows, weight, lambda at: self.lexicon.concept_name(targets[at]), lacking
        )
        self.collector.add("concept", word[at], rows, weight, features, concepts.relation[links], origin=links)

    def add_corpus_neighbours(self) -> None:
        if not (self.lexicon.company.nnz or self.lexicon.related_terms.nnz):
            return
        spellings = [list(dict.fromkeys(sense.mentions)) for sense in self.senses]
        spelling, nodes, _ = self.lexicon.matches([spelling for own in spellings for spelling in own])
        owners = _owners(spellings)[spelling]
        # The corpus's edges of `was` are no evidence for `WAS`, and two variants may lead to one node.
        is_short = np.array([is_short_form(spelling) for own in spellings for spelling in own], bool)[spelling]
        is_node_short = np.array([is_short_form(self.lexicon.words[node]) for node in nodes.tolist()], bool)
        owners, nodes = np.unique(np.stack([owners, nodes])[:, is_node_short | ~is_short], axis=1)
        self._add_related_terms(owners, nodes)
        at, others, strength = _neighbours(self.lexicon.company, nodes)
        rows = self.lookups.rows_of(others)
        rows = np.where(self.lookups.is_uninformative[rows], -1, rows)
        self.collector.add("corpus", owners[at], rows, strength / CORPUS_SCALE, {"association": np.log1p(strength)})

    def _add_related_terms(self, owners: np.ndarray, nodes: np.ndarray) -> None:
        at, others, strength = _neighbours(self.lexicon.related_terms, nodes)
        word = owners[at]
        rows = self._or_stand_ins(
            "term", word, self.lookups.rows_of(others), strength, lambda at: self.lexicon.words[others[at]]
        )
        self.collector.add("term", word, rows, strength, {"association": np.log1p(strength)})

    def add_contexts(self, corpus: bool) -> None:
        parts = find_contexts(self.lexicon, self.known, self.senses, corpus)
        add_contexts(self.collector, map(self._with_mentioners, parts), self.lookups.directions_of)

    def _with_mentioners(self, contexts: Contexts) -> Contexts:
        """Add the words whose definitions these are. One is close to a word that its short definition opens with."""
        if contexts.source == DEFINITIONS:
            starts = contexts.searched.starts
            place = contexts.mentions.first - starts[contexts.mentions.text]
            length = np.diff(starts)[contexts.mentions.text]
            word = contexts.mentions.word
            nodes = self.lexicon.headwords[contexts.text]
            weight = 1 / ((1 + place / HALF_WEIGHT_PLACE) * np.sqrt(length))
            rows = self.lookups.rows_of(nodes)
            rows = self._or_stand_ins("mentioner", word, rows, weight, lambda at: self.lexicon.words[nodes[at]])
            features = {"place": np.log1p(place), "length": np.log(length)}
            self.collector.add("mentioner", word, rows, weight, features, origin=origin_of(DEFINITIONS, contexts.text))
        return contexts

    def add_lookalikes(self, spelled: list[bytes]) -> None:
        wanted = GROUPS["spelling"].slots + 1  # One more, since a known word finds itself.
        found = self.lookups.spelling.lookalikes(spelled, wanted, WEAKEST_SPELLING)
        weight = found.jaccard**3  # One close match outweighs many loose ones.
        self.collector.add("spelling", found.word, found.row, weight, found._asdict())

    def add_parts(self) -> None:
        word = []
        parts = []
        for at, sense in enumerate(self.senses):
            for part in [*self.lookups.spelling.parts(sense.letters), *self._parts_without_a_row(sense)]:
                word.append(at)
                parts.append(part)
        columns = np.array(parts, float).reshape(-1, len(Part._fields)).T
        found = dict(zip(Part._fields, columns, strict=True))
        weight = found["share"] * (0.5 + found["wholeness"])  # A word of a phrase weighs three times a stem.
        self.collector.add("part", np.array(word, int), found["row"].astype(int), weight, found)

    def _parts_without_a_row(self, sense: Sense) -> list[Part]:
        """Stand-ins for a phrase's unknown words, and for a defined word that an undefined one derives from."""
        if self.stand_ins is None:
            return []
        named = list(self.lookups.spelling.unknown_words(sense.letters))
        if sense.in_definitions and sense.letters.isalpha():
            relative, shared = self.lexicon.with_same_stem(sense.letters)
            is_close = shared >= max(SHORTEST_SHARED_STEM, LEAST_SHARED_STEM * max(len(relative), len(sense.letters)))
            if is_close and self.known.table.index.find(relative) < 0:
                named.append((relative, Part(-1, shared / len(sense.letters), True, False, STEM_OR_ENDING)))
        return [part._replace(row=self.stand_ins.row(name)) for name, part in named]

    def _or_stand_ins(
        self,
        group: str,
        word: np.ndarray,
        rows: np.ndarray,
        weight: np.ndarray,
        name_of: Callable[[int], str],
        lacking: np.ndarray | None = None,
    ) -> np.ndarray:
        """`rows`, with a stand-in's for the heaviest of the candidates that lack one. A word is never its own."""
        if self.stand_ins is None:
            return rows
        candidates = np.flatnonzero(rows < 0 if lacking is None else lacking)
        heaviest = candidates[rank_within(word[candidates], weight[candidates]) < MOST_STAND_INS[group]]
        rows = rows.copy()
        for at in heaviest.tolist():
            name = name_of(at)
            sense = self.senses[word[at]]
            if fold(name) not in map(fold, (sense.word, sense.hidden, *sense.mentions)):
                rows[at] = self.stand_ins.row(name)
        return rows


def _owners(lists: Sequence[Collection[str]]) -> np.ndarray:
    """For each item of some lists, the position of its list."""
    return np.repeat(np.arange(len(lists)), [len(items) for items in lists])


def _neighbours(edges: sparse.csr_array, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's strongest neighbours: its position in `nodes`, the neighbour, and the edge's weight."""
    starts = edges.indptr[nodes]
    owner, edge = expand(starts, edges.indptr[nodes + 1] - starts)
    weights = edges.data[edge]
    keep = (rank_within(owner, weights) < MOST_NEIGHBOURS) & (weights > 0)
    return owner[keep], edges.indices[edge[keep]], weights[keep]


def _informativeness(rows: np.ndarray) -> np.ndarray:
    """Frequent words say little: 0.05 for the first row, about a half at row 1,000, and nearly 1 past 20,000."""
    return (rows + 50.0) / (rows + 1_000.0)
