"""Graphs as folders of Parquet or scipy files."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from lexigraph.core.graph import Graph
from lexigraph.core.schema import EDGES
from lexigraph.vectors.table import Features

if TYPE_CHECKING:
    from scipy import sparse


def as_lists(matrix: np.ndarray) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(matrix.ravel(), matrix.shape[1])


def write_parquet(graph: Graph, features: Features | None, folder: Path) -> None:
    """A file for each node label and edge type. Edges name their endpoints by key."""
    folder.mkdir()
    for label, table in graph.nodes.items():
        if features and (vectors := features.by_label.get(label)):
            table = table.append_column("vector", as_lists(vectors.matrix))
            if label == "Word":
                table = table.append_column("vector_row", pa.array(features.rows))
            table = table.append_column("has_vector", pa.array(vectors.found))
        write_table(table, folder / f"{label}.parquet")
    for name in graph.edges:
        write_table(graph.keyed(name), folder / f"{name}.parquet")


def write_table(table: pa.Table, path: Path) -> None:
    """Python opens the file, since Arrow takes only paths that are valid UTF-8."""
    with path.open("wb") as file:
        parquet.write_table(table, file, write_page_checksum=True)


def read_table(path: Path) -> pa.Table:
    with path.open("rb") as file:
        return parquet.ParquetFile(file, page_checksum_verification=True).read()


def read_parquet(folder: Path) -> Graph:
    tables = {path.stem: read_table(path) for path in folder.glob("*.parquet")}
    return Graph.from_keys({name: tables[name] for name in EDGES if name in tables}, tables)


def matrices(graph: Graph) -> dict[str, "sparse.csr_array"]:
    return {name: graph.matrix(name) for name, table in graph.edges.items() if len(table)}


def write_scipy(graph: Graph, features: Features | None, folder: Path) -> None:
    from scipy import sparse

    folder.mkdir()
    for name, matrix in matrices(graph).items():
        sparse.save_npz(folder / f"{name}.npz", matrix, compressed=False)
    (folder / "nodes.json").write_text(json.dumps({label: table.to_pydict() for label, table in graph.nodes.items()}))
    if features:
        np.save(folder / "vectors.npy", features.matrix)
        for label, vectors in features.by_label.items():
            np.save(folder / f"{label}.has_vector.npy", vectors.found)
            if label != "Word":
                np.save(folder / f"{label}.vectors.npy", vectors.matrix)
