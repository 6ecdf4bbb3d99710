"""Opening users' files, with errors that name the file."""

import json
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import smart_open

from lexigraph.core.errors import InputError

COMPRESSED = (".gz", ".bz2", ".xz")


def existing(path: str | Path) -> Path:
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"`{path}` does not exist. Check the path.")
    return path


def suffix(path: Path) -> str:
    """The file's type, under any compression: `.jsonl` for `Words.JSONL.gz`."""
    name = Path(path.name.lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSED else name.suffix


def stem(path: Path) -> str:
    name = Path(path.resolve().name)
    if path.is_dir():
        return name.name
    return Path(name.stem).stem if name.suffix.lower() in COMPRESSED else name.stem


def files_in(folder: Path) -> list[Path]:
    """The files under a folder, in a fixed order, without hidden ones."""
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(
        p for p in found if not any(part.startswith((".", "__MACOSX")) for part in p.relative_to(folder).parts)
    )


@contextmanager
def opened(path: Path, mode: str = "r") -> Iterator[IO[Any]]:
    """Open a file, compressed or not, as UTF-8 text or as bytes."""
    compression = path.suffix.lower() if path.suffix.lower() in COMPRESSED else "disable"
    encoding = None if "b" in mode else "utf-8-sig"
    try:
        with smart_open.open(path, mode, encoding=encoding, compression=compression) as file:
            yield file
    except UnicodeDecodeError as error:
        raise InputError(f"`{path}` is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"Cannot read `{path}`: {getattr(error, 'strerror', None) or error}.") from error


def lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without its line end."""
    with opened(path) as file:
        for number, line in enumerate(file, 1):
            if "\0" in line:
                raise InputError(f"`{path}` is not UTF-8 text (line {number} has a NUL byte). Save it as UTF-8.")
            yield number, line.rstrip("\n")


def read_lines(path: str | Path) -> list[str]:
    """The lines of a text file that are not blank, trimmed."""
    found = [line.strip() for _, line in lines(existing(path)) if line.strip()]
    if not found:
        raise empty(Path(path), "text")
    return found


def json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a JSON Lines file, with their keys as column names."""
    for number, line in lines(path):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if "\\ud" in line or "\\uD" in line:
                json.dumps(record, ensure_ascii=False).encode()  # Half a surrogate pair is not text.
        except (ValueError, RecursionError) as error:
            raise malformed(path, number, f"not valid JSON ({getattr(error, 'msg', error)})") from error
        if not isinstance(record, dict):
            raise malformed(path, number, "expected one JSON object a line")
        yield number, {column_name(key): value for key, value in record.items()}


def column_name(cell: str) -> str:
    return cell if cell.isalnum() and cell.islower() else re.sub(r"[\W_]+", "_", cell.lower()).strip("_")


def malformed(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"`{path}`, line {line}: {problem}. Fix or remove that line.")


def empty(path: Path, what: str) -> InputError:
    return InputError(f"`{path}` is empty: it holds no {what}. Check that it is the right file.")
