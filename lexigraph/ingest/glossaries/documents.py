"""Glossaries that are documents: a page with many terms, or a page for each."""

from itertools import groupby

from lexigraph.core.blocks import HEADING, PARAGRAPH, ROW, Block
from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.formats.markdown import front_matter_of
from lexigraph.ingest.corpus.formats.single import SINGLE_DOCUMENTS
from lexigraph.ingest.detect import PLAIN, format_of, names_a_glossary
from lexigraph.ingest.files import File, head, lines, stem, suffix
from lexigraph.ingest.glossaries.collecting import Glossary
from lexigraph.ingest.glossaries.fields import Columns, Links
from lexigraph.ingest.glossaries.glossary import add_table
from lexigraph.ingest.glossaries.layouts import MOST_WORDS, entries_in
from lexigraph.ingest.tables.reader import Table
from lexigraph.ingest.tables.records import column_name, first_field


def is_a_document(path: File) -> bool:
    """Plain text is one if most of its first lines are like "term: definition"."""
    if format := format_of(path):
        return format.name in SINGLE_DOCUMENTS
    if suffix(path) not in PLAIN or head(path).startswith(("{", "[")) or "\t" in head(path):
        return False
    blocks = [Block(PARAGRAPH, [line.strip()]) for line in head(path).splitlines() if line.strip()]
    terms = [entry.names[0] for entry in entries_in(blocks)]
    return 2 * sum(set(term).isdisjoint(",;|") for term in terms) > len(blocks)


def is_a_glossary(path: File, reads_title: bool = True) -> bool:
    """Whether a document says that it is one, by its name or its title, and has entries."""
    if not (reads_title or names_a_glossary(stem(path))) or not is_a_document(path):
        return False
    try:
        title, blocks = _content(path)
    except InputError:
        return False
    says_so = names_a_glossary(stem(path)) or names_a_glossary(title)
    return says_so and bool(entries_in(blocks) or _tables(path, blocks, Columns(), None))


def read_document(path: File, glossary: Glossary, columns: Columns, header: bool | None, is_a_page: bool) -> bool:
    """Says whether it has entries. A page among many may be one entry, which its title names."""
    title, blocks = _content(path)
    format = format_of(path)
    is_about_one = is_a_page and len(title) > 1 and not (names_a_glossary(title) or names_a_glossary(stem(path)))
    if is_about_one and _add_page(path, title, blocks, glossary, columns):
        return True
    tables = _tables(path, blocks, columns, header)
    rows = sum(len(table.sample) for table in tables)
    entries = entries_in([block for block in blocks if block.kind != ROW] if tables else blocks)
    if rows > len(entries):
        for table in tables:
            add_table(table, glossary, columns)
        return True
    for entry in entries:
        word, *synonyms = entry.names
        glossary.tally.reading(format.name if format else "text")
        glossary.add(
            word, [" ".join(entry.texts)], Links(tuple(synonyms)).plus(Links.among(entry.fields, glossary.tally))
        )
    return bool(entries)


def _content(path: File) -> tuple[str, list[Block]]:
    format = format_of(path)
    if format is None:
        return "", [Block(PARAGRAPH, [line.strip()], line[0].isspace()) for _, line in lines(path) if line.strip()]
    documents = list(SINGLE_DOCUMENTS[format.name](path, path.name))
    return documents[0].title or "", [block for document in documents for block in document.blocks if block.sentences]


def _add_page(path: File, title: str, blocks: list[Block], glossary: Glossary, columns: Columns) -> bool:
    """Its definition is its field of that name, else its first paragraph, else its summary."""
    format = format_of(path)
    stated = front_matter_of(path) if format and format.name == "Markdown" else {}
    fields = {column_name(str(name)): value for name, value in stated.items()}
    body = blocks[1:] if blocks and blocks[0].kind == HEADING else blocks
    opening = body[0].text if body and body[0].kind == PARAGRAPH else None
    text_field = next((name for name in columns.texts if fields.get(name)), None)
    if opening and text_field not in columns.texts[:1]:
        text_field = None
    word = first_field(fields, columns.words) or title
    text = fields[text_field] if text_field else opening
    if not (format and isinstance(word, str) and isinstance(text, str) and len(word.split()) <= MOST_WORDS):
        return False
    tally = glossary.tally
    tally.reading(format.name)
    tally.use_columns(word=next((name for name in columns.words if name in fields), "the title"))
    tally.use_columns(definition=text_field or "the first paragraph")
    tally.see_columns(fields)
    glossary.add(word, [text], Links.among(fields, tally), id=str(fields.get("id") or stem(path)))
    return True


def _tables(path: File, blocks: list[Block], columns: Columns, header: bool | None) -> list[Table]:
    """Those with a known column of words, or else those of two columns. Each one's `sample` is all of its rows."""
    format = format_of(path)
    named: list[Table] = []
    others: list[Table] = []
    for width, group in groupby(enumerate(blocks, 1), lambda pair: pair[1].kind == ROW and len(pair[1].parts)):
        rows = [(number, list(block.parts)) for number, block in group]
        if width < 2 or not format:
            continue
        names = set(map(column_name, rows[0][1]))
        is_named = not names.isdisjoint(columns.words + columns.texts)
        has_header = header if header is not None else is_named or format.name == "Markdown"
        if len(rows) > has_header and (is_named or width == 2):
            table = Table.of(path, format.name, rows.__iter__, rows, 0 if has_header else None)
            (named if is_named else others).append(table)
    return named or others
