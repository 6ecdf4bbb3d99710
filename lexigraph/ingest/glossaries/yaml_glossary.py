"""Glossaries in YAML or nested JSON: a list of entries or a mapping from words, perhaps under a key or in groups."""

import re
from collections import Counter
from collections.abc import Iterable

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, malformed
from lexigraph.ingest.glossaries.collecting import Glossary
from lexigraph.ingest.glossaries.fields import NO_LINKS, URLS, Columns, Links, role_of
from lexigraph.ingest.glossaries.yaml_tree import Node
from lexigraph.ingest.tables.cells import plain_cell
from lexigraph.ingest.tables.records import column_name

# The keys under which a file keeps its entries, beside its own title, version and the like.
_HOLDERS = ("glossary", "terms", "entries", "definitions", "words", "items", "vocabulary")
# The usual entry has at most so many fields, and its headword so many words.
_MOST_FIELDS = 10
_MOST_WORDS = 3
_LANGUAGE = re.compile(r"[a-z]{2}(?:_[a-z]{2,4})?")

Fields = dict[str, Node]


def read_tree(path: File, documents: Iterable[Node], glossary: Glossary, columns: Columns) -> None:
    reader = _Reader(path, glossary, columns)
    for document in documents:
        reader.read(document)
    reader.finish()


class _Reader:
    def __init__(self, path: File, glossary: Glossary, columns: Columns) -> None:
        self._path = path
        self._glossary = glossary
        self._tally = glossary.tally
        self._words = columns.words
        self._texts = columns.texts
        self._found_entry = False
        self._lacking: InputError | None = None

    def read(self, node: Node) -> None:
        if node.shape == "list":
            for item in node.children:
                self._item(item)
        elif node.shape == "mapping":
            self._mapping(node)
        elif not node.is_null:
            raise malformed(self._path, node.line, "expected a list of entries, or `word: definition` lines")

    def finish(self) -> None:
        """One entry without a field is skipped. If they all lack it, it goes by another name."""
        if self._lacking and not self._found_entry:
            raise self._lacking

    def _item(self, item: Node) -> None:
        if item.shape == "text":
            self._tally.skip("without a definition")
        elif item.shape == "list" and len(item.children) == 2:
            self._pair(*item.children)
        elif item.shape == "list":
            raise malformed(self._path, item.line, "expected a word and its definition")
        elif len(item.children) == 2 and column_name(item.children[0].text) not in self._words + self._texts:
            self._mapping(item)  # `- weir: A low dam.`
        else:
            self._entry(item, None)

    def _mapping(self, node: Node) -> None:
        pairs = node.pairs()
        holders = [value for key, value in pairs if self._holds_entries(column_name(key.text), value)]
        if not holders and self._are_groups([value for _, value in pairs]):
            holders = [value for _, value in pairs]
        if holders:
            self._tally.skip("field beside the entries", len(pairs) - len(holders))
            for holder in holders:
                self.read(holder)
        elif self._is_lone_entry(node):
            self._entry(node, None)
        else:
            for key, value in pairs:
                self._pair(key, value)

    def _holds_entries(self, key: str, value: Node) -> bool:
        if value.shape == "list" and any(map(self._is_entry, value.children)):
            return True
        if key not in _HOLDERS:
            return False
        if value.shape == "list":
            return any(item.shape == "mapping" for item in value.children)
        return value.shape == "mapping" and (len(value.pairs()) > _MOST_FIELDS or not self._has(value, self._texts))

    def _are_groups(self, values: list[Node]) -> bool:
        """Groups hold words, which differ from one to the next. Entries hold fields, which are the same."""
        if any(value.shape != "mapping" or self._has(value, self._texts) for value in values):
            return False
        if any(all(map(role_of, self._fields(value))) for value in values if value.children):
            return False
        keys = Counter(key.text for value in values for key, _ in value.pairs())
        are_languages = all(_LANGUAGE.fullmatch(column_name(key)) for key in keys)
        return not are_languages and 2 * sum(count > 1 for count in keys.values()) < len(keys)

    def _is_entry(self, node: Node) -> bool:
        return node.shape == "mapping" and self._has(node, self._words) and self._has(node, self._texts)

    def _is_lone_entry(self, mapping: Node) -> bool:
        """A file may be one entry. In a mapping that defines the word "term", that key has a longer value."""
        fields = self._fields(mapping)
        word = next((fields[name] for name in self._words if name in fields), None)
        is_headword = word is not None and word.shape == "text" and len(word.text.split()) <= _MOST_WORDS
        return is_headword and len(fields) <= _MOST_FIELDS and self._has(mapping, self._texts)

    def _has(self, mapping: Node, names: tuple[str, ...]) -> bool:
        return not self._fields(mapping).keys().isdisjoint(names)

    def _fields(self, mapping: Node) -> Fields:
        """An entry may keep its word and definition under the code of each language."""
        fields = {column_name(key.text): value for key, value in mapping.pairs()}
        own = self._in_language(fields)
        if own and own.shape == "mapping":
            fields |= {column_name(key.text): value for key, value in own.pairs()}
        return fields

    def _in_language(self, fields: Fields) -> Node | None:
        codes = (name for name in fields if _LANGUAGE.fullmatch(name))
        return next((fields[code] for code in codes if self._glossary.knowledge.speaks(code.replace("_", "-"))), None)

    def _pair(self, word: Node, value: Node) -> None:
        if word.shape != "text":
            raise malformed(self._path, word.line, "the word must be text")
        senses = value.children if value.shape == "list" and value.children else [value]
        for sense in senses:
            if sense.shape == "mapping":
                self._entry(sense, word.text)
            else:
                self._define(word.text, sense)

    def _entry(self, entry: Node, key: str | None) -> None:
        """`key` is what the entry stands under, and is its word unless it has a field for that."""
        fields = self._fields(entry)
        word_field = next((name for name in self._words if name in fields), None)
        text_field = next((name for name in self._texts if name in fields), None)
        below = [value for name, value in fields.items() if name != text_field and self._holds_entries(name, value)]
        word = self._word(fields[word_field]) if word_field else key
        text = fields[text_field] if text_field else self._in_language(fields)
        others = {name: _plain(value) for name, value in fields.items() if name not in (word_field, text_field)}
        links = Links.among(others, self._tally)
        if word is not None and (text is not None or any(links)):
            link_field = next((name for name in URLS if others.get(name)), None)
            self._tally.use_columns(word=word_field or "the keys", definition=text_field or "the values")
            self._tally.use_columns(**{"link": link_field} if link_field else {})
            self._tally.see_columns(
                name for name in others if fields[name] not in below and not _LANGUAGE.fullmatch(name)
            )
            url = fields[link_field].text if link_field else None
            self._define(
                word, text or Node("text", entry.line), links, url, fields["id"].text if "id" in fields else key
            )
        elif not below:
            self._lacks(entry, fields, "words" if word is None else "definitions")
        for value in below:
            self.read(value)

    def _word(self, node: Node) -> str:
        if node.shape == "mapping":
            node = self._in_language(self._fields(node)) or Node("text", node.line)
        if node.shape != "text":
            raise malformed(self._path, node.line, "the word must be text")
        return node.text

    def _define(
        self,
        word: str,
        node: Node,
        links: Links = NO_LINKS,
        url: str | None = None,
        key: str | None = None,
    ) -> None:
        self._found_entry = True
        if texts := self._texts_in(node):
            self._glossary.add(plain_cell(word), texts, links, url, key)

    def _texts_in(self, node: Node) -> list[str]:
        if node.shape != "mapping":
            senses = [text for sense in node.children for text in self._texts_in(sense)]
            return senses if node.children else ["" if node.is_null else plain_cell(node.text)]
        fields = self._fields(node)
        if inner := self._in_language(fields) or next((fields[name] for name in self._texts if name in fields), None):
            return self._texts_in(inner)
        if not all(map(_LANGUAGE.fullmatch, fields)):
            raise malformed(self._path, node.line, "a definition must be text; text with a colon needs quotes")
        self._tally.skip("entry in another language")
        return []

    def _lacks(self, entry: Node, fields: Fields, what: str) -> None:
        if any(_LANGUAGE.fullmatch(name) and name != "id" for name in fields) and not self._in_language(fields):
            self._tally.skip("entry in another language")
            return
        self._tally.skip("without a word" if what == "words" else "without a definition")
        found = ", ".join(list(fields)[:12])
        problem = f"`{self._path}`, line {entry.line}, has no field of {what} (found: {found}). Name it with "
        setting = Setting("word_column" if what == "words" else "text_column")
        self._lacking = self._lacking or InputError(problem, setting, ".")


def _plain(node: Node) -> str | list[str]:
    if node.shape == "list":
        return [item.text for item in node.children if not item.is_null]
    return "" if node.is_null else node.text
