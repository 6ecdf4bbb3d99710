"""The parts of an index. Each is built when it is first read, and some are then kept on disk as plain arrays."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

import numpy as np
import pyarrow as pa
from pyarrow import feather

T = TypeVar("T")


class Parts:
    """The parts of one state of a graph and a text. Threads share them, and wait for one that is being built."""

    def __init__(self) -> None:
        self._built: dict[Hashable, Any] = {}
        self._building = threading.RLock()

    def built(self, name: Hashable) -> Any:
        return self._built.get(name)

    def get(self, name: Hashable, build: Callable[[], T]) -> T:
        if name not in self._built:
            with self._building:
                if name not in self._built:
                    self._built[name] = build()
        return self._built[name]


def write_part(part: Any, folder: Path, prefix: str = "") -> None:
    """A file for each array, table and list of texts in a dataclass, called after its field."""
    for field in fields(part):
        value = getattr(part, field.name)
        if isinstance(value, np.ndarray):
            np.save(folder / f"{prefix}{field.name}.npy", value)
        elif is_dataclass(value):
            write_part(value, folder, f"{prefix}{field.name}.")
        else:
            table = pa.table({"text": pa.array(value, pa.large_string())}) if isinstance(value, list) else value
            feather.write_feather(table, folder / f"{prefix}{field.name}.arrow", "uncompressed")


def read_part(kind: type[T], folder: Path, prefix: str = "") -> T:
    """What `write_part` wrote, memory-mapped."""
    values: dict[str, Any] = {}
    for name, own_kind in get_type_hints(kind).items():
        if own_kind is np.ndarray:
            values[name] = np.asarray(np.load(folder / f"{prefix}{name}.npy", mmap_mode="c"))
        elif isinstance(own_kind, type) and is_dataclass(own_kind):
            values[name] = read_part(own_kind, folder, f"{prefix}{name}.")
        else:
            table = feather.read_table(folder / f"{prefix}{name}.arrow", memory_map=True)
            values[name] = table["text"].to_numpy().tolist() if get_origin(own_kind) is list else table
    return kind(**values)
