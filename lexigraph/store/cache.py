"""The parts of the index that are kept on disk, so that a new process need not build them.

A part's folder is named after the graph's generation, and goes with it. Failing to read or write one is no error.
"""

import secrets
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from lexigraph.core.disk import sync
from lexigraph.store.integrity.checksums import RECORD, folder_faults, record_folder

T = TypeVar("T")

CACHE = "cache"
ENCODED = "encoded"
"""The folder of an encoder's vectors. They hold no text, and outlast a write: each has its text's hash."""
ANY_STAMP = "*"


@dataclass(frozen=True)
class Cache:
    """`stamp` tells edits that another client made. It is `ANY_STAMP` while a write keeps it from being known."""

    workspace: Path
    generation: int
    stamp: str
    is_current: Callable[[], bool]

    @property
    def _prefix(self) -> str:
        return f"{self.generation}.{self.stamp}.{_code_version()}."

    def load(self, name: str, read: Callable[[Path], T], thorough: bool = False) -> T | None:
        """`thorough` compares the files' checksums, and not only their sizes."""
        with suppress(OSError, ValueError):
            for folder in (self.workspace / CACHE).glob(self._prefix + name):
                if (folder / RECORD).exists() and not folder_faults(folder, thorough):
                    return read(folder)
        return None

    def save(self, name: str, write: Callable[[Path], None]) -> None:
        """A reader may do this, with no lock. What it saves while a write overtakes it, it deletes again."""
        if self.stamp == ANY_STAMP or not self.is_current():
            return
        draft = self.workspace / CACHE / f"draft-{secrets.token_hex(4)}"
        folder = draft.with_name(self._prefix + name)
        with suppress(OSError):
            draft.mkdir(parents=True)
            write(draft)
            record_folder(draft)
            sync(draft)
            for other in draft.parent.glob("[0-9]*"):
                if other == folder or not other.name.startswith(self._prefix):
                    _discard(other)
            draft.rename(folder)
        shutil.rmtree(draft if self.is_current() or draft.exists() else folder, ignore_errors=True)


def discard_outdated(workspace: Path, generation: int | None) -> None:
    """Delete all that is not of this generation. It may hold text that has since been removed."""
    for folder in list((workspace / CACHE).glob("*")):
        if not folder.name.startswith(f"{generation}.") and (generation is None or folder.name != ENCODED):
            _discard(folder)


def _discard(folder: Path) -> None:
    """It is renamed first, so that a kill leaves nothing half there under its own name."""
    with suppress(OSError):
        shutil.rmtree(folder.rename(folder.with_name(f"discarded-{secrets.token_hex(4)}")))


@cache
def _code_version() -> str:
    """Another release may build a part in another way."""
    package = Path(__file__).parents[1]
    files = sorted(file for folder in ("index", "text", "models/field") for file in (package / folder).rglob("*.py"))
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in files)):x}"
