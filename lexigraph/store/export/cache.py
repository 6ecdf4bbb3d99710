"""An export kept on disk until the graph changes, so that a model answers without pulling it again."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from lexigraph.core.disk import sync
from lexigraph.core.graph import Graph


def cached(folder: Path, generation: int, export: Callable[[], Graph], refresh: bool = False) -> Graph:
    """The export of one generation of the graph. It is only a cache: failing to read or write it is no error."""
    home = folder / str(generation)
    if not refresh:
        with suppress(OSError, pa.ArrowInvalid):
            return Graph.load(home)
    graph, draft = export(), folder / f"draft-{secrets.token_hex(4)}"
    with suppress(OSError):
        shutil.rmtree(folder, ignore_errors=True)
        graph.write(draft, "uncompressed")
        sync(draft)
        draft.rename(home)
    shutil.rmtree(draft, ignore_errors=True)
    return graph
