"""Collects concepts, names, triples and definitions from any reader into one graph."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import Any

import pyarrow as pa

from lexigraph.core.graph import Graph, edge_table
from lexigraph.ingest.graphs.claims import CLAIMS
from lexigraph.ingest.graphs.limits import LONGEST_KEY, TooLong
from lexigraph.ingest.tally import Tally
from lexigraph.text.identifiers import looks_like_id, standard_id
from lexigraph.text.words import tidy

SCOPES = ("broad", "narrow", "related")
"""How a synonym that is not exact stands to its concept."""
_DEFINITIONS_A_BATCH = 20_000


class Knowledge:
    """What one source says. Repeats are kept once. `relate`, `define` and `alias` each count an entry in `tally`."""

    def __init__(self, source: str, language: str = "en") -> None:
        self.source = source
        self.language = language.lower()
        self.tally = Tally()
        self.aliases: set[tuple[str, str]] = set()
        self._guessed: set[str] = set()
        self._concepts: dict[str, tuple[str | None, str | None]] = {}
        self._names: dict[tuple[str, str], int] = {}
        self._triples: dict[tuple[str, str, str, str | None, float | None], None] = {}
        self._references: dict[tuple[str, str, str], None] = {}
        self._near_synonyms: dict[tuple[str, str], str] = {}
        self._copied: set[str] = set()
        self._defined: dict[tuple[str, str], int] = {}
        self._senses: Counter[str] = Counter()
        self._meanings: Counter[str] = Counter()
        self._definitions: list[tuple[str, str, str | None]] = []
        self._packed: list[pa.Table] = []

    def __bool__(self) -> bool:
        return bool(self._triples or self._names or self._defined or self._references)

    def speaks(self, language: str | None) -> bool:
        """Whether text with this language tag is wanted. `en` takes `en-GB` and `eng`, and untagged text."""
        code = (language or self.language).lower().partition("-")[0]
        return code == self.language.partition("-")[0] or (code, self.language) == ("eng", "en")

    def concept(self, key: str, names: Iterable[tuple[str, int]], gloss: str | None = None) -> None:
        """Add a concept. Each name comes with the rank of this sense among that word's senses, from 0."""
        words = [(tidy(word), rank) for word, rank in names if word.strip()]
        gloss = tidy(gloss or "") or None
        self._concepts[key] = (words[0][0] if words else None, gloss)
        for word, rank in words:
            self._names.setdefault((word, key), rank)
            if gloss:
                self._link(word, self._definition(gloss, None), rank)

    def entity(self, key: str, names: Iterable[str], gloss: str | None = None) -> None:
        """Add a concept of a source that does not rank senses. A word's first is the one that came first."""
        words = list(dict.fromkeys(map(tidy, names)))
        self.concept(key, [(word, self._meanings[word]) for word in words], gloss)
        self._meanings.update(words)

    def guess(self, key: str, name: str, rank: int | None = None) -> None:
        """Add a concept that has no label, under a name read off its id. Another source's label overrules it."""
        if rank is None:
            self.entity(key, [name])
        else:
            self.concept(key, [(name, rank)])
        self._guessed.add(key)

    def copied(self, key: str, names: Iterable[str], gloss: str | None = None) -> None:
        """Add a concept under the names that a table has for it. They never rename an ontology's concept."""
        self.entity(key, names, gloss)
        self._copied.add(key)

    @property
    def defined_words(self) -> Iterable[str]:
        return self._senses.keys()

    def has_name(self, key: str) -> bool:
        name, _ = self._concepts.get(key, (None, None))
        return name is not None

    def near_synonym(self, key: str, scope: str, word: str) -> None:
        """Add a synonym of one of `SCOPES`, which is not a name of the concept."""
        if tidy(word):
            self._near_synonyms.setdefault((tidy(word), key), scope)
            self._concepts.setdefault(key, (None, None))

    def cross_refer(self, key: str, relation: str, other: str) -> None:
        """Add a concept's id in another vocabulary."""
        reference = (key, standard_id(other), relation)
        if not 0 < len(other.strip()) <= LONGEST_KEY:
            self.tally.skip("cross-reference that is not an id")
        elif reference in self._references:
            self.tally.skip("repeated cross-reference")
        else:
            self._references[reference] = None
            self._concepts.setdefault(key, (None, None))
            self.tally.keep()

    def standardise_ids(self) -> None:
        """Let other sources find a concept such as `MIM:243400` under the spelling that cross-references have."""
        for key in self._concepts:
            if looks_like_id(key) and standard_id(key) != key:
                self._references[key, standard_id(key), "id"] = None

    def relate(
        self, head: str, relation: str, tail: str, weight: float | None = None, properties: str | None = None
    ) -> None:
        """The same triple with another weight or other properties is another edge."""
        triple = (head, tail, relation, properties, weight)
        if triple in self._triples:
            self.tally.skip("repeated triple")
        else:
            self._triples[triple] = None
            self._concepts.setdefault(head, (None, None))
            self._concepts.setdefault(tail, (None, None))
            self.tally.keep(head=head, relation=relation, tail=tail)

    def relate_all(self, triples: Iterable[tuple[str, str, str]]) -> list[str]:
        """Add triples, and return their entities in the order in which they came."""
        entities: dict[str, None] = {}
        for head, relation, tail in triples:
            self.relate(head, relation, tail)
            entities[head] = entities[tail] = None
        return list(entities)

    def define(self, word: str, text: str, url: str | None = None, rank: int | None = None) -> str | None:
        """Returns the definition's id, for `alias`, unless the word or the text is blank."""
        word = tidy(word)
        text = tidy(text)
        if not word or not text:
            self.tally.skip("without a word" if text else "without a definition")
            return None
        key = self._definition(text, url)
        if self._link(word, key, rank):
            self.tally.keep(word=word, definition=text)
        else:
            self.tally.skip("repeated definition")
        return key

    def alias(self, word: str, definitions: Iterable[str]) -> None:
        """Give a word definitions that another has."""
        linked = [(tidy(word), key) for key in definitions if tidy(word) and self._link(tidy(word), key, None)]
        self.aliases.update(linked)
        if linked:
            self.tally.keep()
        else:
            self.tally.skip("redirect to no definition")

    def _definition(self, text: str, url: str | None) -> str:
        key = hashlib.blake2b(f"{self.source}\n{url}\n{text}".encode(), digest_size=8).hexdigest()
        self._definitions.append((key, text, url))
        if len(self._definitions) == _DEFINITIONS_A_BATCH:
            self._pack()
        return key

    def _pack(self) -> None:
        key, text, url = _columns(self._definitions, 3)
        self._packed.append(pa.table({"id": key, "text": text, "source": pa.repeat(self.source, len(key)), "url": url}))
        self._definitions.clear()

    def _link(self, word: str, key: str, rank: int | None) -> bool:
        if (word, key) in self._defined:
            return False
        self._defined[word, key] = self._senses[word] if rank is None else rank
        self._senses[word] += 1
        return True

    def claims(self) -> pa.Table:
        """What this source calls each of its concepts."""
        key = list(self._concepts)
        name, gloss = _columns(self._concepts.values(), 2)
        guessed = [said[0] is not None and key in self._guessed for key, said in self._concepts.items()]
        rank = [self._names.get((said[0] or "", key)) for key, said in self._concepts.items()]
        copied = [key in self._copied for key in self._concepts]
        return pa.table([key, name, gloss, guessed, copied, rank], schema=CLAIMS)

    def graph(self) -> Graph:
        """A concept with no name and no link is left out, since a node lasts only as long as it has an edge."""
        for text in chain(self._concepts, self._senses, (word for word, _ in chain(self._names, self._near_synonyms))):
            if len(text) > LONGEST_KEY:
                raise TooLong(text)
        self._pack()
        linked = {key for _, key in chain(self._names, self._near_synonyms)}
        linked.update(key for key, _, _ in self._references)
        linked.update(key for triple in self._triples for key in triple[:2])
        concepts = [(key, *said) for key, said in self._concepts.items() if key in linked]
        key, name, gloss = _columns(concepts, 3)
        nodes = {
            "Concept": pa.table({"id": key, "name": name, "gloss": gloss}),
            "Definition": pa.concat_tables(self._packed),
        }
        edges = self._links()
        for edge, ranks in (("NAMES", self._names), ("DEFINED_AS", self._defined)):
            edges[edge] = edge_table(edge, self.source, *_columns(ranks, 2), rank=list(ranks.values()))
        return Graph.from_keys(edges, nodes)

    def _links(self) -> dict[str, pa.Table]:
        head, tail, relation, properties = _columns(self._triples, 4)
        weight = [triple[4] for triple in self._triples]
        facts = edge_table("RELATED", self.source, head, tail, relation=relation, weight=weight, properties=properties)
        concept, other, mapping = _columns(self._references, 3)
        references = edge_table("XREF", self.source, concept, other, relation=mapping)
        scopes = {pair: scope for pair, scope in self._near_synonyms.items() if pair not in self._names}
        synonyms = edge_table("NEAR_SYNONYM", self.source, *_columns(scopes, 2), scope=list(scopes.values()))
        return {"RELATED": facts, "XREF": references, "NEAR_SYNONYM": synonyms}


def _columns(rows: Any, width: int) -> list[pa.Array]:
    return [pa.array([row[column] for row in rows], pa.string()) for column in range(width)]
