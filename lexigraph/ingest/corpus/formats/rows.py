"""Tables and records that have a document a row."""

from collections.abc import Iterator
from dataclasses import dataclass

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.corpus.documents import Document
from lexigraph.ingest.corpus.sentences import split_sentences
from lexigraph.ingest.files import File, malformed, suffix
from lexigraph.ingest.tables.reader import Table, open_table, open_tables
from lexigraph.ingest.tables.records import Record, column_name, first_field, records
from lexigraph.ingest.tally import Tally

TEXTS = ("sentence", "text", "abstract", "body", "content", "document", "review", "comment", "message", "summary")
IDS = ("id", "pmid", "doc_id", "document_id", "docid", "doi")
TITLES = ("title",)
# A column with this share of a table's spaces is its running text. With less, two columns could be meant.
_TEXT_SHARE_OF_SPACES = 0.8


@dataclass(frozen=True)
class Columns:
    """The columns or JSON fields that the user named, if any, and whether the first row is a header.

    `have_a_table` says that some file of the corpus is a table, so the names need not be meant for its text files.
    """

    text: str | None = None
    id: str | None = None
    header: bool | None = None
    have_a_table: bool = False

    @property
    def named(self) -> list[str]:
        return [column_name(column) for column in (self.text, self.id) if column]

    @property
    def text_names(self) -> tuple[str, ...]:
        return (column_name(self.text),) if self.text else TEXTS

    @property
    def id_names(self) -> tuple[str, ...]:
        return (column_name(self.id),) if self.id else IDS


def in_records(path: File, name: str, columns: Columns, tally: Tally) -> Iterator[Document]:
    for number, record in records(path):
        field = next((field for field in columns.text_names if field in record), None)
        if field is None:
            raise _lacks(path, number, record, "text")
        if not isinstance(record[field], str | None):
            raise malformed(path, number, f"`{field}` is not text")
        if columns.id and columns.id_names[0] not in record:
            raise _lacks(path, number, record, "id")
        roles = {"text": (field,), "id": columns.id_names, "title": TITLES}
        for role, names in roles.items():
            if used := next((name for name in names if record.get(name) is not None), None):
                tally.use_columns(**{role: used})
        given = first_field(record, columns.id_names)
        title = first_field(record, TITLES)
        own_name = f"{name}:{number}" if given in (None, "") else str(given)
        yield Document.of(split_sentences(record[field] or ""), own_name, str(title) if title else None)


def _lacks(path: File, number: int, record: Record, what: str) -> InputError:
    found = ", ".join(list(record)[:12])
    problem = f"`{path}`, line {number}, has no {what} (found: {found}). Name it with "
    return InputError(problem, Setting(f"{what}_column"), ".")


def is_table_in_text(path: File, columns: Columns) -> bool:
    """Whether a text file has one of the named columns, or has tabs between its cells."""
    table = open_table(path, columns.named)
    return table is not None and (bool(table.header) or (table.format == "TSV" and table.width > 1))


def in_table(path: File, name: str, columns: Columns, tally: Tally) -> Iterator[Document]:
    names = columns.text_names
    known = (*names, *columns.id_names) if columns.id else names
    tables = open_tables(path, known, tally, header=columns.header)
    if suffix(path) == ".tsv" and any(not table.header and _wordiest(table) is None for table in tables):
        # Commas in a file without tabs are the text's own.
        tables = open_tables(path, known, tally, separators="\t", header=columns.header)
    for table in tables:
        column = table.column(names)
        if column is None and not columns.text:
            column = _wordiest(table)
        if column is None:
            raise table.lacks("text", "text_column")
        if table.guessed and not table.header and _has_unknown_header(table, column):
            table = table.with_header(True)
        id_column = table.column(columns.id_names)
        if columns.id and id_column is None:
            raise table.lacks("ids", "id_column")
        title_column = table.column(TITLES)
        table.report(tally, text=column, id=id_column, title=title_column)
        for number, cells in table.rows(tally):
            given = "" if id_column is None else cells[id_column]
            title = "" if title_column is None else cells[title_column]
            yield Document.of(split_sentences(cells[column]), given or f"{name}:{number}", title or None)


def _wordiest(table: Table) -> int | None:
    """In a table without known column names, the one column of running text."""
    if table.width == 1:
        return 0
    spaces = [0] * table.width
    for row in table.sample:
        for column, cell in enumerate(row[: table.width]):
            spaces[column] += cell.count(" ")
    most = max(spaces)
    return spaces.index(most) if most > _TEXT_SHARE_OF_SPACES * sum(spaces) else None


def _has_unknown_header(table: Table, column: int) -> bool:
    """A first row with one word where the text should be, and no numbers, is taken as the columns' names."""
    first, *rest = table.sample
    if not rest or table.width == 1 or column >= len(first):
        return False
    has_numbers = any(cell[:1].isdigit() for cell in first)
    return " " not in first[column] and not has_numbers
