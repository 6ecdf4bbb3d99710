"""What each source says that a concept is called, and which of them the graph shows.

A concept is one node, however many sources have its id. Each source's claim is kept, so that the node depends only on
which sources are there, and never on the order in which they came or went.
"""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import among, edge_table, rows_by_key

CLAIMS = pa.schema(
    {"id": "string", "name": "string", "gloss": "string", "guessed": "bool", "copied": "bool", "rank": "int64"}
)
"""A row a concept. A `guessed` name was read off the id, for want of a label; `rank` is that name's sense number.

A `copied` name is a table's copy of a label that some ontology owns, and may be out of date.
"""


def combine(claims: Mapping[str, pa.Table], ids: pa.Array) -> pa.Table:
    """Every source's claims on some concepts, with a `source` column, the most trusted first.

    A stated name beats a guessed one, and an ontology's own a copy. Next comes the source that has a gloss, since an
    ontology that only imports a term usually leaves its gloss out. The source's name settles the rest.
    """
    parts = [CLAIMS.append(pa.field("source", "string")).empty_table()]
    for source, table in claims.items():
        table = table.filter(among(table["id"], ids))
        parts.append(table.append_column("source", pa.repeat(source, len(table))))
    table = pa.concat_tables(parts, promote_options="default")
    copied = table["copied"].fill_null(False)
    bare = table["gloss"].is_null()
    order = pa.table({"guessed": table["guessed"], "copied": copied, "bare": bare, "source": table["source"]})
    return table.take(pc.sort_indices(order, [(column, "ascending") for column in order.column_names]))


def shown(combined: pa.Table, ids: pa.Array) -> pa.Table:
    """The Concept rows of `ids`: for each, the most trusted name and gloss that any source gives."""
    columns = {"id": ids}
    for column in ("name", "gloss"):
        given = combined.filter(combined[column].is_valid())
        columns[column] = rows_by_key(given, "id", ids)[column]
    return pa.table(columns)


def named(combined: pa.Table) -> pa.Array:
    """The concepts whose name some source states. Their ids are references, and name no word."""
    stated = pc.and_(combined["name"].is_valid(), pc.invert(combined["guessed"]))
    return pc.unique(combined["id"].filter(stated))


def guessed_names(combined: pa.Table, ids: pa.Array) -> pa.Table:
    """The NAMES edges that stand for the guessed names of `ids`."""
    guesses = combined.filter(among(combined["id"], ids) & combined["guessed"].to_numpy())
    edges = edge_table("NAMES", "", guesses["name"], guesses["id"], rank=guesses["rank"].combine_chunks())
    return edges.set_column(edges.column_names.index("source"), "source", guesses["source"])
