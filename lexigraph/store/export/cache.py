"""An export kept on disk until the graph changes, so that a model answers without pulling it again."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from pyarrow import feather

from lexigraph.core.disk import sync
from lexigraph.core.graph import Graph
from lexigraph.core.schema import EDGES, NODES


def cached(folder: Path, generation: int, export: Callable[[], Graph], refresh: bool = False) -> Graph:
    """The export of one generation of the graph. It is only a cache: failing to read or write it is no error."""
    home = folder / str(generation)
    if not refresh:
        with suppress(OSError, pa.ArrowInvalid):
            nodes, edges = (
                {name: feather.read_table(home / name, memory_map=True) for name in n} for n in (NODES, EDGES)
            )
            return Graph(nodes, edges)
    graph, draft = export(), folder / f"draft-{secrets.token_hex(4)}"
    with suppress(OSError):
        shutil.rmtree(folder, ignore_errors=True)
        draft.mkdir(parents=True)
        for name, table in (graph.nodes | graph.edges).items():
            feather.write_feather(table.combine_chunks(), draft / name, "uncompressed", chunksize=max(len(table), 1))
        sync(draft)
        draft.rename(home)
    shutil.rmtree(draft, ignore_errors=True)
    return graph
