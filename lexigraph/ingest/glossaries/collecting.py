"""Collecting a glossary's entries from any reader, with their other names, their parents and their related terms."""

import re
from collections.abc import Sequence

from lexigraph.core.graph import Graph
from lexigraph.index.field import ENCYCLOPEDIA
from lexigraph.ingest.glossaries.entries import entries_of
from lexigraph.ingest.glossaries.fields import NO_LINKS, Links
from lexigraph.ingest.glossaries.joining import Joiner, Linked
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.text.abbreviations import find_abbreviations
from lexigraph.text.keys import is_short_form
from lexigraph.text.words import fold, tidy

_BRACKETED = re.compile(r"(.*\S) \(([^()]+)\)")
_SEE = re.compile(r"See:? (?!also)(.{1,100}?)\.?$")
_FIRST_CLAUSE = re.compile(r"(?:(?!, [a-z]+\.)[^.:;(—]){0,150}")


class Glossary:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.tally = knowledge.tally
        self._linked: list[Linked] = []
        self._implied: list[Linked] = []
        self._references: list[tuple[str, str, Links, str | None]] = []
        self._words_by_id: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self.knowledge or self._linked or self._references)

    def add(
        self, word: str, texts: Sequence[str], links: Links = NO_LINKS, url: str | None = None, id: str | None = None
    ) -> None:
        """Each of `texts` is a sense. Other entries' links may give this one by its `id`."""
        if len(texts) == 1 and word.strip() and _SEE.fullmatch(texts[0].strip()):
            self._references.append((tidy(word), tidy(texts[0]), links, url))
        else:
            word = self._add(word, texts, links, url)
        if id and len(self._words_by_id) < ENCYCLOPEDIA:
            self._words_by_id[fold(id)] = word

    def _add(self, word: str, texts: Sequence[str], links: Links, url: str | None) -> str:
        word, synonyms, unqualified = names_in(tidy(word))
        links = links.plus(Links(synonyms)) if synonyms else links
        if word and any(links) and not any(map(str.strip, texts)):
            self.tally.keep(word=word, definition="")
            texts = ()
        defined = {key: tidy(text) for text in texts if (key := self.knowledge.define(word, text, url))}
        if word and any(links):
            self._linked.append(Linked(word, defined, links))
        if unqualified and (defined or any(links)):
            self._implied.append(Linked(word, defined, Links((unqualified,))))
        for key, text in defined.items() if is_short_form(word) else ():
            opening = _FIRST_CLAUSE.findall(text)[0].strip()
            if find_abbreviations(f"{opening} ({word})") == [(word, opening)]:
                self._implied.append(Linked(word, {key: text}, Links((opening,))))
        return word

    def graph(self) -> Graph:
        self._follow_references()
        graph = self.knowledge.graph()
        if len(graph.nodes["Definition"]) > ENCYCLOPEDIA:  # There "Cat (band)" is no name of "cat".
            return graph
        entries = entries_of(graph.keyed("DEFINED_AS"), graph.nodes["Definition"], self.knowledge.aliases)
        linked = self._linked + self._implied
        if not linked:
            return graph.plus(entries)
        joiner = Joiner(self.knowledge.source, graph.keyed("DEFINED_AS"), entries, self._words_by_id)
        more = joiner.graph(linked)
        if self.knowledge and not entries.counts():  # A general dictionary has no concepts.
            more = Graph.from_keys({"DEFINED_AS": more.keyed("DEFINED_AS")})
        return graph.plus(entries).plus(more)

    def _follow_references(self) -> None:
        """An entry that only says "See X" is another name of X, if X is an entry."""
        known = {fold(word): word for word in self.knowledge.defined_words} if self._references else {}
        for entry in (*self._linked, *self._implied) if self._references else ():
            for name in entry.links.synonyms:
                known.setdefault(fold(name), entry.word)
        for word, text, links, url in self._references:
            if target := known.get(fold(_SEE.sub(r"\1", text))):
                word, synonyms, unqualified = names_in(word)
                names = (word, *synonyms, *filter(None, [unqualified]))
                self._linked.append(Linked(target, {}, links.plus(Links(names))))
                self.tally.keep()
            else:
                self._add(word, [text], links, url)
        self._references = []


def names_in(headword: str) -> tuple[str, tuple[str, ...], str | None]:
    """The word, its short or long form, and the word without its qualifier.

    "Letter of credit (LC)" is two names. "Float (banking)" is one, which a text has as "Float".
    """
    bracketed = _BRACKETED.fullmatch(headword) if headword.endswith(")") else None
    if not bracketed:
        return headword, (), None
    outside, inside = bracketed.groups()
    spells_it = any({*pair} == {outside, inside} for pair in find_abbreviations(headword))
    if spells_it or (is_short_form(inside) and inside[0] == outside[0].upper() and " " in outside):
        return outside, (inside,), None
    return headword, (), outside
