"""Dictionaries and glossaries: JSON Lines or a table, with a word and its definitions in each row."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import column_name, empty, json_objects, malformed, suffix
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tables import open_table

WORDS = ("word", "term", "headword", "title", "lemma", "name", "phrase", "entry")
TEXTS = ("definition", "definitions", "glosses", "gloss", "summary", "meaning", "description", "extract", "text")
URLS = ("url", "link", "source_url")
_FORMATTING = re.compile(r"</?(?:sup|sub|i|b|em|strong|small|span|abbr)(?: [^<>]*)?>")
_ENTITY = re.compile(r"&#?\w+;")

Entry = tuple[str, list[str], str | None]


def read_definitions(path: Path, source: str, word_column: str | None, text_column: str | None) -> Knowledge:
    words = (column_name(word_column),) if word_column else WORDS
    texts = (column_name(text_column),) if text_column else TEXTS
    read = _read_json if suffix(path) in (".jsonl", ".ndjson", ".json") else _read_table
    knowledge = Knowledge(source)
    for word, glosses, url in read(path, words, texts):
        for gloss in glosses or [""]:
            knowledge.define(word, _plain(gloss), url)
    if not knowledge:
        raise empty(path, "definitions")
    return knowledge


def _plain(gloss: str) -> str:
    """Drop the inline formatting that is left in dictionary exports. Other markup stays text."""
    gloss = _FORMATTING.sub("", gloss) if "</" in gloss else gloss
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), gloss) if "&" in gloss else gloss


def _read_json(path: Path, words: tuple[str, ...], texts: tuple[str, ...]) -> Iterator[Entry]:
    seen: dict[str, None] = {}
    for number, record in json_objects(path):
        word, glosses = _first(record, words) or "", _first(record, texts) or []
        glosses = [glosses] if isinstance(glosses, str) else glosses
        if not isinstance(word, str | int) or not isinstance(glosses, list) or not all(type(g) is str for g in glosses):
            raise malformed(path, number, "the word must be text, and its definitions text or a list of texts")
        seen.update(dict.fromkeys(record))
        yield str(word), glosses, _url(record, str(word))
    for names, what, option in ((words, "words", "--word-column"), (texts, "definitions", "--text-column")):
        if seen and seen.keys().isdisjoint(names):
            raise InputError(f"`{path}` has no field of {what} (found: {', '.join(seen)}). Name it with `{option}`.")


def _first(record: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)


def _url(record: dict[str, Any], word: str) -> str | None:
    if isinstance(url := _first(record, URLS), str):
        return url
    if wiki := re.match(r"([a-z]+)wiki", str(record.get("wiki", ""))):
        return f"https://{wiki[1]}.wikipedia.org/wiki/{quote(word.replace(' ', '_'))}"
    return None


def _read_table(path: Path, words: tuple[str, ...], texts: tuple[str, ...]) -> Iterator[Entry]:
    table = open_table(path, words + texts)
    if table is None:
        return
    plain = not table.header and table.width == 2 and (words, texts) == (WORDS, TEXTS)
    word, text, url = (0, 1, None) if plain else (table.column(words), table.column(texts), table.column(URLS))
    if word is None:
        raise table.lacks("words", "--word-column")
    if text is None:
        raise table.lacks("definitions", "--text-column")
    for _, cells in table.rows():
        yield cells[word], [cells[text]], None if url is None else cells[url] or None
