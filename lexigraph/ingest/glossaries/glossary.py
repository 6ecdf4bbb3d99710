"""Glossaries: tables and records with a word and its definitions in each row."""

import logging
import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from lexigraph.core.advice import Message, Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, malformed, suffix
from lexigraph.ingest.glossaries.wiki import extracts
from lexigraph.ingest.glossaries.wiki.pages import Pages, page_url
from lexigraph.ingest.graphs.limits import LONGEST_KEY, TooLong
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tables.cells import plain_cell
from lexigraph.ingest.tables.reader import Table, open_tables
from lexigraph.ingest.tables.records import RECORDS, Record, column_name, first_field, records
from lexigraph.text.words import tidy

log = logging.getLogger(__name__)

WORDS = ("word", "term", "headword", "title", "lemma", "name", "phrase", "entry", "words", "terms")
TEXTS = ("definition", "definitions", "glosses", "gloss", "summary", "meaning", "extract", "description", "text")
URLS = ("url", "link", "source_url")
_FIELDS_REMEMBERED = 100  # For a message. Records may have ever new fields.
_MOST_LABEL_WORDS = 3  # A column's name is shorter than a definition.
_RULE = re.compile(r":?-{3,}:?")  # Markdown's line under a header.


@dataclass(frozen=True)
class Columns:
    """The names under which words and definitions are looked for."""

    words: tuple[str, ...] = WORDS
    texts: tuple[str, ...] = TEXTS

    @classmethod
    def named(cls, word: str | None, text: str | None) -> Self:
        return cls((column_name(word),) if word else WORDS, (column_name(text),) if text else TEXTS)


def read_table(path: File, knowledge: Knowledge, columns: Columns, header: bool | None = None) -> None:
    tally = knowledge.tally
    for table in open_tables(path, columns.words + columns.texts, tally, header=header):
        if header is None and columns == Columns() and _header_is_an_entry(table):
            table = replace(table.with_header(False), guessed=True)
        word, text = _word_and_text(table, columns)
        if table.header and table.column(columns.texts) is None and _is_terse(table, text):
            doubt = f"`{path}` has no known column of definitions, so `{table.label(text)}` is read as that. "
            log.warning(Message(doubt, "If that is right, say so with ", Setting("text_column"), "."))
        url = table.column(URLS)
        table.report(tally, word=word, definition=text, link=url)
        for number, cells in table.rows(tally):
            if _RULE.fullmatch(cells[word]) and _RULE.fullmatch(cells[text]):
                tally.skip("rule under the header")
                continue
            address = "" if url is None else cells[url]
            headword = plain_cell(cells[word])
            if len(headword) > LONGEST_KEY and len(tidy(headword)) > LONGEST_KEY and cells[text].strip():
                raise TooLong(tidy(headword)).at(path, number)
            knowledge.define(headword, plain_cell(cells[text]), address or None)


def _header_is_an_entry(table: Table) -> bool:
    """A glossary without a header may begin by defining "name" or "term"."""
    if table.width != 2 or len(table.header) != 2 or table.header[1] in WORDS + TEXTS:
        return False
    return len(table.labels[1].split()) > _MOST_LABEL_WORDS


def _is_terse(table: Table, column: int) -> bool:
    """Whether a column looks more like owners or dates than like definitions."""
    return all(len(row[column].split()) <= _MOST_LABEL_WORDS for row in table.sample if column < len(row))


def _word_and_text(table: Table, columns: Columns) -> tuple[int, int]:
    word = table.column(columns.words)
    text = table.column(columns.texts)
    if table.width == 2:  # Of two columns, one that has no known name is the other.
        if word is None and columns.words == WORDS:
            word = 1 if text == 0 else 0
        if word is not None and columns.texts == TEXTS:
            text = 1 - word
    if word is None:
        raise table.lacks("words", "word_column")
    if text is None:
        raise table.lacks("definitions", "text_column")
    return word, text


def read_records(path: File, pages: Pages, columns: Columns) -> None:
    """kaikki's and WikiExtractor's records are known by their fields."""
    knowledge = pages.knowledge
    seen: dict[str, None] = {}
    skips_line = partial(extracts.skips_line, pages=pages) if columns == Columns() else None
    for number, record in records(path, skips_line):
        try:
            if columns == Columns() and extracts.add_record(record, pages):
                continue
            knowledge.tally.reading(RECORDS.get(suffix(path), "JSON Lines"))
            if len(seen) < _FIELDS_REMEMBERED and not seen.keys() >= record.keys():
                seen.update(dict.fromkeys(record))
                _report_fields(record, knowledge, columns)
            _add_record(record, knowledge, columns)
        except (TypeError, AttributeError) as error:
            raise malformed(path, number, "the word must be text, and its definitions text or a list") from error
    needed = ((columns.words, "words", "word_column"), (columns.texts, "definitions", "text_column"))
    for names, what, setting in needed:
        if seen and seen.keys().isdisjoint(names):
            found = ", ".join(list(seen)[:12])
            raise InputError(f"`{path}` has no field of {what} (found: {found}). Name it with ", Setting(setting), ".")


def _report_fields(record: Record, knowledge: Knowledge, columns: Columns) -> None:
    for role, names in (("word", columns.words), ("definition", columns.texts), ("link", URLS)):
        if field := next((name for name in names if record.get(name) is not None), None):
            knowledge.tally.use_columns(**{role: field})


def _add_record(record: Record, knowledge: Knowledge, columns: Columns) -> None:
    word = first_field(record, columns.words)
    if word is None:
        word = ""
    glosses = first_field(record, columns.texts) or [""]
    if isinstance(glosses, str):
        glosses = [glosses]
    if type(word) not in (str, int) or type(glosses) is not list or not all(type(g) is str for g in glosses):
        raise TypeError
    url = first_field(record, URLS)
    if not isinstance(url, str):
        wiki = re.match(r"([a-z]+)wiki", str(record.get("wiki", "")))
        url = page_url(f"https://{wiki[1]}.wikipedia.org", str(word)) if wiki else None
    for gloss in glosses:
        knowledge.define(plain_cell(str(word)), plain_cell(gloss), url)
