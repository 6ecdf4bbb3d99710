"""KGX, and other graphs that come as a table of nodes beside a table of edges."""

import re

from lexigraph.ingest.files import File, files_in, folder_of, malformed, stem, suffix
from lexigraph.ingest.knowledge import SCOPES, Knowledge
from lexigraph.ingest.tables.reader import Table, open_tables, table_of_records
from lexigraph.ingest.tables.records import RECORDS
from lexigraph.ingest.tally import Tally

_PART = re.compile(r"(.*[-_.])?(nodes|edges)", re.IGNORECASE)
_SUFFIXES = (".tsv", ".csv", ".txt", ".xlsx", ".jsonl", ".ndjson", ".parquet")
_NAMES = ("name", "label")
_SYNONYMS = ("symbol", "full_name", "synonym", "synonyms", "exact_synonym")
_CROSS_REFERENCES = {"xref": "xref", "xrefs": "xref", "same_as": "sameAs"}


def node_and_edge_files(path: File) -> tuple[list[File], list[File]]:
    """Those of a folder, or a file and its other half: `a_nodes.tsv` belongs to `a_edges.tsv`."""
    if path.is_dir():
        files = files_in(path, deep=False)
    elif own := _part(path):
        beside = files_in(folder_of(path), deep=False)
        others = [file for file in beside if (part := _part(file)) and part[0] == own[0] and part[1] != own[1]]
        files = [path, *([file for file in others if suffix(file) == suffix(path)] or others)[:1]]
    else:
        files = []
    roles = [(file, part[1]) for file in files if (part := _part(file))]
    return [file for file, role in roles if role == "nodes"], [file for file, role in roles if role == "edges"]


def _part(file: File) -> tuple[str, str] | None:
    """The graph's name, and `nodes` or `edges`."""
    found = _PART.fullmatch(stem(file))
    return (found[1] or "", found[2].lower()) if found and suffix(file) in _SUFFIXES else None


def read_nodes(path: File, knowledge: Knowledge) -> None:
    tally = knowledge.tally
    for table in _tables(path, tally):
        key = table.column(["id"])
        name = table.column(_NAMES)
        gloss = table.column(["description", "definition"])
        if key is None:
            tally.skip("file of nodes without an `id` column")
            continue
        tally.reading("KGX")
        table.report(tally, node_id=key, node_name=name, node_description=gloss)
        for number, cells in table.rows(tally):
            if not cells[key]:
                raise malformed(path, number, "a node needs an id")
            names = [] if name is None else [cells[name]]
            for column in _SYNONYMS:
                names += _values(table, cells, column)
            knowledge.copied(cells[key], names, None if gloss is None else cells[gloss])
            tally.keep()
            for scope in SCOPES:
                for synonym in _values(table, cells, f"{scope}_synonym"):
                    knowledge.near_synonym(cells[key], scope, synonym)
            for column, relation in _CROSS_REFERENCES.items():
                for other in _values(table, cells, column):
                    knowledge.cross_refer(cells[key], relation, other)


def _tables(path: File, tally: Tally) -> list[Table]:
    if suffix(path) in RECORDS:
        return table_of_records(path)
    return open_tables(path, ("id", *_NAMES), tally, separators="\t,;")


def _values(table: Table, cells: list[str], name: str) -> list[str]:
    """KGX puts bars between the values of a cell."""
    column = table.column([name])
    return [] if column is None else [value for value in cells[column].split("|") if value.strip()]
