"""Glossaries: tables and records with a word and its definitions in each row."""

import logging
import re
from dataclasses import replace
from functools import partial

from lexigraph.core.advice import Message, Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, malformed, suffix
from lexigraph.ingest.glossaries.collecting import Glossary
from lexigraph.ingest.glossaries.fields import TEXTS, URLS, WORDS, Columns, Links, role_of
from lexigraph.ingest.glossaries.wiki import extracts
from lexigraph.ingest.glossaries.wiki.pages import Pages, page_url
from lexigraph.ingest.graphs.limits import LONGEST_KEY, TooLong
from lexigraph.ingest.tables.cells import plain_cell
from lexigraph.ingest.tables.reader import Table, open_tables
from lexigraph.ingest.tables.records import RECORDS, Record, first_field, records
from lexigraph.ingest.tally import Tally
from lexigraph.text.words import tidy

log = logging.getLogger(__name__)

_FIELDS_REMEMBERED = 100  # For a message. Records may have ever new fields.
_MOST_LABEL_WORDS = 3  # A column's name is shorter than a definition.
_KEPT_FROM_RUNNING = re.compile(r"^'(?=\s*[=+\-@])")  # What a spreadsheet's cell gets, so that it stays text.


def read_table(path: File, glossary: Glossary, columns: Columns, header: bool | None = None) -> None:
    for table in open_tables(path, columns.words + columns.texts, glossary.tally, header=header):
        if header is None and columns == Columns() and _header_is_an_entry(table):
            table = replace(table.with_header(False), guessed=True)
        add_table(table, glossary, columns)


def add_table(table: Table, glossary: Glossary, columns: Columns) -> None:
    tally = glossary.tally
    word, text = _word_and_text(table, columns)
    if text is not None and table.header and table.column(columns.texts) is None and _is_terse(table, text):
        doubt = f"`{table.path}` has no known column of definitions, so `{table.label(text)}` is read as that. "
        log.warning(Message(doubt, "If that is right, say so with ", Setting("text_column"), "."))
    url, key = table.column(URLS), table.column(["id"])
    table.report(tally, word=word, definition=text, link=url)
    tally.see_columns(map(table.label, range(table.width)))
    linking = [at for at in range(table.width) if at not in (word, text) and role_of(table.label(at))]
    for number, row in table.rows(tally):
        cells = [_KEPT_FROM_RUNNING.sub("", cell) for cell in row]
        headword = plain_cell(cells[word])
        definition = "" if text is None else plain_cell(cells[text])
        if len(headword) > LONGEST_KEY and len(tidy(headword)) > LONGEST_KEY and definition.strip():
            raise TooLong(tidy(headword)).at(table.path, number)
        links = Links()
        for at in linking:
            links = links.plus(Links.among({table.label(at): cells[at]}, tally))
        address, own_id = (None if at is None else cells[at] or None for at in (url, key))
        glossary.add(headword, [definition], links, address, own_id)


def _header_is_an_entry(table: Table) -> bool:
    """A glossary without a header may begin by defining "name" or "term"."""
    if table.width != 2 or len(table.header) != 2 or table.header[1] in WORDS + TEXTS:
        return False
    return len(table.labels[1].split()) > _MOST_LABEL_WORDS


def _is_terse(table: Table, column: int) -> bool:
    """Whether a column looks more like owners or dates than like definitions."""
    return all(len(row[column].split()) <= _MOST_LABEL_WORDS for row in table.sample if column < len(row))


def _word_and_text(table: Table, columns: Columns) -> tuple[int, int | None]:
    """A table of synonyms or parents needs no definitions."""
    word = table.column(columns.words)
    text = table.column(columns.texts)
    others = [label for at, label in enumerate(table.labels) if at != word]
    if word is not None and text is None and columns.texts == TEXTS and others and all(map(role_of, others)):
        return word, None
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


def read_records(path: File, pages: Pages, glossary: Glossary, columns: Columns) -> None:
    """kaikki's and WikiExtractor's records are known by their fields."""
    tally = glossary.tally
    seen: dict[str, None] = {}
    skips_line = partial(extracts.skips_line, pages=pages) if columns == Columns() else None
    for number, record in records(path, skips_line):
        try:
            if columns == Columns() and extracts.add_record(record, pages):
                continue
            tally.reading(RECORDS.get(suffix(path), "JSON Lines"))
            if len(seen) < _FIELDS_REMEMBERED and not seen.keys() >= record.keys():
                seen.update(dict.fromkeys(record))
                _report_fields(record, tally, columns)
            _add_record(record, glossary, columns)
        except (TypeError, AttributeError) as error:
            raise malformed(path, number, "the word must be text, and its definitions text or a list") from error
    needed = ((columns.words, "words", "word_column"), (columns.texts, "definitions", "text_column"))
    for names, what, setting in needed:
        if seen and seen.keys().isdisjoint(names):
            found = ", ".join(list(seen)[:12])
            raise InputError(f"`{path}` has no field of {what} (found: {found}). Name it with ", Setting(setting), ".")


def _report_fields(record: Record, tally: Tally, columns: Columns) -> None:
    tally.see_columns(record)
    for role, names in (("word", columns.words), ("definition", columns.texts), ("link", URLS)):
        if field := next((name for name in names if record.get(name) is not None), None):
            tally.use_columns(**{role: field})


def _add_record(record: Record, glossary: Glossary, columns: Columns) -> None:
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
    others = {name: value for name, value in record.items() if value is not word and [value] != glosses}
    own_id = str(record["id"]) if "id" in record else None
    glossary.add(
        plain_cell(str(word)), list(map(plain_cell, glosses)), Links.among(others, glossary.tally), url, own_id
    )
