"""Excel workbooks, as rows of text."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from typing import Any

from lexigraph.core.errors import InputError, LexigraphError
from lexigraph.ingest.files import File, checked_zip, opened

WORKBOOKS = (".xlsx", ".xlsm")


@contextmanager
def _workbook(path: File) -> Iterator[Any]:
    import openpyxl

    with opened(path) as file, warnings.catch_warnings(action="ignore"):
        try:
            checked_zip(file, path)
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook:
                yield workbook
        except LexigraphError:
            raise
        except Exception as error:  # openpyxl passes on whatever a damaged part makes its parsers raise.
            reason = "it is not a zip" if isinstance(error, zipfile.BadZipFile) else error
            raise InputError(f"`{path}` is not an Excel workbook ({reason}). Save it again as .xlsx or CSV.") from error


def sheet_names(path: File) -> list[str]:
    with _workbook(path) as workbook:
        return [sheet.title for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def sheet_rows(path: File, name: str) -> Iterator[tuple[int, list[str]]]:
    with _workbook(path) as workbook:
        workbook[name].reset_dimensions()  # Some programs record the wrong size, which would cut rows off.
        for number, row in enumerate(workbook[name].iter_rows(values_only=True), 1):
            yield number, [_text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return "" if cell is None else str(cell)
