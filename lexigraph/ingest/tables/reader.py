"""Tables as people save them: any common separator, blank rows, a title above the header."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile, islice
from typing import Any, NamedTuple, Self

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import LONGEST_LINE, File, lines, malformed, suffix
from lexigraph.ingest.tables.records import RECORDS, column_name, records
from lexigraph.ingest.tables.sheets import WORKBOOKS, sheet_names, sheet_rows
from lexigraph.ingest.tables.tabs import tab_rows
from lexigraph.ingest.tally import Tally

SEPARATORS = "\t,;|"
_FORMATS = {"\t": "TSV", ",": "CSV", ";": "CSV with semicolons", "|": "CSV with bars", " ": "columns with spaces"}
# The layout is judged from the first rows: enough to get past titles and a few odd rows.
_SAMPLE_ROWS = 50
_COLUMNS_LISTED = 30
# Records may have ever new fields, and each becomes a column of every row.
MOST_FIELDS = 1_000

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """`header` holds normalised column names, or nothing. `sample` is the first rows of data.

    `labels` is the header as the file spells it. `guessed` is false if the user said whether there is a header.
    """

    path: File
    format: str
    read: Callable[[], Iterator[Row]]
    header: list[str]
    width: int
    first_line: int
    sample: list[list[str]]
    labels: Sequence[str] = ()
    guessed: bool = True

    @classmethod
    def of(cls, path: File, format: str, read: Callable[[], Iterator[Row]], rows: list[Row], at: int | None) -> Self:
        """`rows` are the first ones, and `at` is the header's place among them."""
        if at is not None:
            line, header = rows[at]
            names = [column_name(cell) for cell in header]
            width = max(len(header), _usual_width(rows[at:]))
            sample = [cells for _, cells in rows[at + 1 :]]
            return cls(path, format, read, names, width, line + 1, sample, header)
        width = _usual_width(rows)
        if width > 1:
            rows = list(dropwhile(_is_one_cell, rows))  # A title.
        first_line, _ = rows[0]
        return cls(path, format, read, [], width, first_line, [cells for _, cells in rows])

    def column(self, names: Sequence[str]) -> int | None:
        """The position of the first of `names` that the header has."""
        return next((self.header.index(name) for name in names if name in self.header), None)

    def label(self, column: int) -> str:
        """What to call a column in a report."""
        has_name = column < len(self.labels) and self.labels[column]
        return self.labels[column] if has_name else f"column {column + 1}"

    def report(self, tally: Tally, **columns: int | None) -> None:
        """Record which column was read as what, as in `text=1, id=None`, and if the first row was taken as data."""
        tally.use_columns(**{role: self.label(column) for role, column in columns.items() if column is not None})
        if self.guessed and not self.header:
            tally.took_as_data(self.sample[0])

    def with_header(self, header: bool | None) -> Self:
        """The table as the user describes it. A header of unknown names is the first row below any titles."""
        if header is None:
            return self
        if header == bool(self.header):
            return replace(self, guessed=False)
        rows = list(islice(self.read(), _SAMPLE_ROWS))
        at = [number for number, _ in rows].index(self.first_line) if header else None
        return replace(self.of(self.path, self.format, self.read, rows, at), guessed=False)

    def rows(self, tally: Tally | None = None) -> Iterator[Row]:
        """Each row's line number and `width` cells."""
        tally = tally or Tally()
        tally.reading(self.format)
        for number, cells in self.read():
            if self.header and self._is_header(cells):
                continue
            if number < self.first_line:
                tally.skip("title row")
            elif len(cells) > self.width:
                raise malformed(self.path, number, f"{len(cells)} fields, where the table has {self.width}")
            else:
                yield number, cells + [""] * (self.width - len(cells))

    def _is_header(self, cells: list[str]) -> bool:
        return column_name(cells[0]) == self.header[0] and [column_name(c) for c in cells] == self.header

    @property
    def found(self) -> str:
        """The columns' names, or else the first row, for a message."""
        return ", ".join(cell[:30] for cell in (self.header or self.sample[0])[:_COLUMNS_LISTED])

    def lacks(self, what: str, setting: str) -> InputError:
        problem = f"`{self.path}` has no column of {what} (found: {self.found}). Name it with "
        return InputError(problem, Setting(setting), ".")

    @staticmethod
    def holds_lists(cells: Sequence[str]) -> bool:
        return _Several in map(type, cells)


class _Several(str):
    """A record's list or object, as the text of a cell."""


def table_of_records(path: File) -> list[Table]:
    """JSON or Parquet records as a table, if there are any. The items of a list stand between bars."""
    fields: dict[str, None] = {}
    for number, record in records(path):
        fields.update(dict.fromkeys(record))
        if len(fields) > MOST_FIELDS:
            raise malformed(path, number, f"the records have over {MOST_FIELDS:,} different fields")
    header = list(fields)

    def read() -> Iterator[Row]:
        for number, record in records(path):
            yield number, [_cell(record.get(name)) for name in header]

    return [Table(path, RECORDS[suffix(path)], read, header, len(header), 0, [], header)] if header else []


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return _Several("|".join(map(str, value)))
    if isinstance(value, dict):
        return _Several(json.dumps(value, ensure_ascii=False, default=str))
    return "" if value is None else str(value).strip()


def open_tables(
    path: File,
    known: Collection[str],
    tally: Tally,
    needed: int = 1,
    separators: str = SEPARATORS,
    header: bool | None = None,
) -> list[Table]:
    """A text file's table, or a workbook's sheets: those with the most known column names.

    `header` says whether the first row names the columns. If it is None, a row with `needed` known names does.
    """
    if suffix(path) in (".xls", ".ods", ".numbers"):
        raise InputError(f"`{path}` is a spreadsheet that Lexigraph does not read. Save it as .xlsx or CSV.")
    if suffix(path) not in WORKBOOKS:
        table = open_table(path, known, needed, separators)
        return [table.with_header(header)] if table else []
    tables = []
    for name in sheet_names(path):
        read = partial(_sheet_rows, path, name)
        if rows := list(islice(read(), _SAMPLE_ROWS)):
            tables.append(Table.of(path, "XLSX", read, rows, _header_at(rows, known, needed)))
    fits = [_sheet_fit(table, known, needed) for table in tables]
    chosen = [table for table, fit in zip(tables, fits, strict=True) if fit == max(fits)]
    tally.skip("sheet without the columns", len(tables) - len(chosen))
    return [table.with_header(header) for table in chosen]


def _sheet_fit(table: Table, known: Collection[str], needed: int) -> tuple[int, bool]:
    """Higher is better. Two known names are enough, so that a sheet with a third does not push out the others."""
    known_names = len(set(table.header) & set(known))
    return min(known_names, max(needed, 2)), table.width > 1


class _SeparatorFit(NamedTuple):
    """How well a separator explains a file. Higher is better, and an earlier field outweighs the later ones."""

    splits_header: bool = False
    splits_rows: bool = False
    strength: float = 0  # The header's width, or with no header the share of rows that agree on a width.
    is_usual: bool = False


def open_table(path: File, known: Collection[str], needed: int = 1, separators: str = SEPARATORS) -> Table | None:
    """Work out a table's layout, or None if it has no rows. The header is the first row with `needed` known names."""
    samples = {separator: _sample(path, separator) for separator in separators}
    headers = {separator: _header_at(rows, known, needed) for separator, rows in samples.items()}
    usual = "," if suffix(path) == ".csv" else "\t"

    def fit(separator: str) -> _SeparatorFit:
        rows = samples[separator]
        at = headers[separator]
        if not rows:
            return _SeparatorFit()
        if at is not None:
            _, header = rows[at]
            return _SeparatorFit(splits_header=len(header) > 1, strength=len(header), is_usual=separator == usual)
        is_usual = separator in (usual, "\t")
        width = _usual_width(rows)
        if width == 1:
            return _SeparatorFit(is_usual=is_usual)
        agreeing = sum(len(cells) == width for _, cells in rows)
        return _SeparatorFit(splits_rows=True, strength=round(agreeing / len(rows), 1), is_usual=is_usual)

    separator = max(separators, key=fit)
    is_one_named_column = headers.get(usual) is not None and _usual_width(samples[usual]) == 1
    if is_one_named_column and not fit(separator).splits_header:
        separator = usual  # Its text only happens to hold another separator.
    if not samples[separator]:
        return None
    read = partial(_rows, path, separator)
    return Table.of(path, _FORMATS[separator], read, samples[separator], headers[separator])


def _header_at(rows: list[Row], known: Collection[str], needed: int) -> int | None:
    """Only titles may stand above a header: rows narrower than it."""
    for at, (_, cells) in enumerate(rows):
        known_names = {column_name(cell) for cell in cells} & set(known)
        if len(known_names) < needed:
            continue
        only_titles_above = all(len(above) < len(cells) or len(above) == 1 for _, above in rows[:at])
        below = rows[at + 1 :]
        is_title = len(cells) == 1 and below and _usual_width(below) > 1  # Such as "Terms".
        if only_titles_above and not is_title:
            return at
    return None


def _usual_width(rows: list[Row]) -> int:
    """The most common number of cells. A tie goes to the wider."""
    counts = Counter(len(cells) for _, cells in rows)
    return max(counts, key=lambda width: (counts[width], width))


def _is_one_cell(row: Row) -> bool:
    _, cells = row
    return len(cells) == 1


def _sample(path: File, separator: str) -> list[Row]:
    return list(islice(_rows(path, separator, strict=False), _SAMPLE_ROWS))


def _rows(path: File, separator: str, strict: bool = True) -> Iterator[Row]:
    return _trimmed(tab_rows(path) if separator == "\t" else _csv_rows(path, separator, strict))


def _sheet_rows(path: File, name: str) -> Iterator[Row]:
    return _trimmed(sheet_rows(path, name))


def _trimmed(rows: Iterator[Row]) -> Iterator[Row]:
    """Rows that are not blank, with cells trimmed and empty cells at the end dropped."""
    for number, cells in rows:
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if not cells:
            continue
        is_excel_hint = number == 1 and cells[0].lower().startswith("sep=")
        if not is_excel_hint:
            yield number, cells


def _csv_rows(path: File, separator: str, strict: bool) -> Iterator[Row]:
    csv.field_size_limit(LONGEST_LINE)
    text = (line + "\n" for _, line in lines(path))
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise malformed(path, number, f"a quote is misplaced or never closed ({error})") from error
