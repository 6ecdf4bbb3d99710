"""The size and checksum that each stored file had when it was committed, kept in a record beside it."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from lexigraph.store.integrity.opening import why_unreadable

RECORD = "checksums.json"
_BYTES_A_READ = 1 << 20

Expected = dict[str, tuple[int, int | None]]
"""Each file's size and CRC-32, by its path in a folder. The checksum is None where only the size was recorded."""


@dataclass(frozen=True)
class Fault:
    """`problem` continues a sentence that begins with the path."""

    path: Path
    problem: str


def checksum(path: Path) -> int:
    """CRC-32 finds accidental damage, and is faster than the disk."""
    value = 0
    with path.open("rb") as file:
        while block := file.read(_BYTES_A_READ):
            value = zlib.crc32(block, value)
    return value


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and path != folder / RECORD)


def measure(folder: Path, files: Iterable[Path]) -> Expected:
    return {path.relative_to(folder).as_posix(): (path.stat().st_size, checksum(path)) for path in files}


def compare(folder: Path, expected: Expected, thorough: bool) -> list[Fault]:
    """Sizes are compared at once. `thorough` also reads every byte."""
    faults = []
    for name, (size, recorded_checksum) in expected.items():
        path = folder / name
        try:
            found = path.stat().st_size
            if found != size:
                faults.append(Fault(path, f"has {found:,} bytes, and should have {size:,}"))
            elif thorough and recorded_checksum not in (None, checksum(path)):
                faults.append(Fault(path, "has changed since it was written"))
        except FileNotFoundError:
            faults.append(Fault(path, "is missing"))
        except OSError as error:
            faults.append(Fault(path, f"cannot be read ({error.strerror})"))
    return faults


@dataclass(frozen=True)
class Record:
    """The file that lists the sizes and checksums of files in its own folder."""

    path: Path

    def write(self, files: Iterable[Path]) -> None:
        self.path.write_text(json.dumps(measure(self.path.parent, files)))

    def read(self) -> Expected | None:
        try:
            return {name: (size, value) for name, (size, value) in json.loads(self.path.read_text()).items()}
        except (OSError, ValueError, TypeError, AttributeError):
            return None

    @property
    def is_damaged(self) -> bool:
        return self.path.exists() and self.read() is None


def record_folder(folder: Path) -> None:
    Record(folder / RECORD).write(files_in(folder))


def folder_faults(folder: Path, thorough: bool) -> list[Fault]:
    """Without a record that can be read, each file is opened as what its name says it is."""
    expected = Record(folder / RECORD).read()
    if expected is not None:
        return compare(folder, expected, thorough)
    files = files_in(folder)
    if not files:
        return [Fault(folder, "is missing")]
    return [Fault(path, problem) for path in files if (problem := why_unreadable(path))]
