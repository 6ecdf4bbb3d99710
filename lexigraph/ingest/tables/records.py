"""Files of records with named fields: JSON Lines, a JSON document, or Parquet."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import regex

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import LONGEST_LINE, File, head, lines, malformed, opened, suffix

RECORDS = {".jsonl": "JSON Lines", ".ndjson": "JSON Lines", ".json": "JSON", ".parquet": "Parquet"}

Record = dict[str, Any]


def column_name(cell: str) -> str:
    """`source_url` for `Source URL`."""
    if cell.isalnum() and cell.islower():  # The usual case, which every field of every record meets.
        return cell
    return regex.sub(r"[^\p{L}\p{M}\p{N}]+", "_", cell.lower()).strip("_")


def records(path: File, skips_line: Callable[[str], bool] | None = None) -> Iterator[tuple[int, Record]]:
    """Each record's line, or its place in a JSON array or a Parquet file, and its fields under their column names.

    In JSON Lines, a line for which `skips_line` is true is not parsed.
    """
    for number, record in _parquet(path) if suffix(path) == ".parquet" else _json(path, skips_line):
        if not isinstance(record, dict):
            raise malformed(path, number, "expected a JSON object")
        yield number, {column_name(key): value for key, value in record.items()}


def lone_object(path: File) -> Record | None:
    """The content of a JSON file that is one object, with its keys as they are written."""
    values = [value for _, value in islice(_json(path, None), 2)] if head(path).startswith("{") else []
    return values[0] if len(values) == 1 else None


def first_field(record: Record, names: tuple[str, ...]) -> Any:
    return next((record[name] for name in names if record.get(name) is not None), None)


def _json(path: File, skips_line: Callable[[str], bool] | None) -> Iterator[tuple[int, Any]]:
    """A first line that is not a whole object begins one document, unless the file's name says JSON Lines."""
    rest = lines(path)
    first, text = next(((number, line) for number, line in rest if line.strip()), (0, ""))
    if text.rstrip().endswith("}") or suffix(path) in (".jsonl", ".ndjson"):
        for number, line in chain([(first, text)], rest):
            if line.strip() and not (skips_line and skips_line(line)):
                yield number, _parsed(path, number, line)
    elif text:
        parts = [text]
        size = len(text)
        for _, line in rest:
            parts.append(line)
            size += len(line) + 1
            if size > LONGEST_LINE:
                raise InputError(f"`{path}` is one JSON document of over {LONGEST_LINE:,} characters. Use JSON Lines.")
        document = _parsed(path, first, "\n".join(parts))
        yield from enumerate(document if isinstance(document, list) else [document], 1)


def _parsed(path: File, number: int, text: str) -> Any:
    try:
        value = json.loads(text)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(value, ensure_ascii=False).encode()  # Half a surrogate pair is not text.
    except RecursionError as error:
        raise malformed(path, number, "JSON is nested too deeply") from error
    except ValueError as error:
        line = number + getattr(error, "lineno", 1) - 1
        raise malformed(path, line, f"not valid JSON ({getattr(error, 'msg', error)})") from error
    return value


def _parquet(path: File) -> Iterator[tuple[int, Record]]:
    from pyarrow import parquet

    with opened(path) as file:
        try:
            batches = parquet.ParquetFile(file).iter_batches(1_000, use_threads=False)
            yield from enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1)
        except (pa.ArrowException, OverflowError) as error:
            raise InputError(f"`{path}` is not a whole Parquet file ({error}). Write or download it again.") from error
