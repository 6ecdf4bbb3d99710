"""Knowledge graphs: telling the format, and handing the file to its reader."""

import re
from collections.abc import Sequence

from lexigraph.core.errors import InputError
from lexigraph.ingest.detect import check_kind, detect, format_of
from lexigraph.ingest.files import File, files_in, folder_of, is_about, stem, suffix
from lexigraph.ingest.graphs import conceptnet, kgx, obo, openke, rdf, rdf_syntax, table, wordnet
from lexigraph.ingest.graphs.columns import TripleColumns
from lexigraph.ingest.knowledge import Knowledge

# Files that only name or define the entities of other files.
_COMPANION = re.compile(r"(?:entity|relation)2\w+|entities|relations|.*definitions.*", re.IGNORECASE)


def read_triples(
    path: File | Sequence[File], source: str, language: str = "en", columns: TripleColumns | None = None
) -> Knowledge:
    """Of a folder, the files that make one graph are read. Of files that are given together, all are."""
    columns = columns or TripleColumns()
    knowledge = Knowledge(source, language)
    paths = list(path) if isinstance(path, Sequence) else [path]
    if len(paths) > 1 and wordnet.is_wordnet(folder_of(paths[0])):
        paths = [folder_of(paths[0])]
    if len(paths) > 1:
        _read_together(paths, knowledge, columns)
    else:
        _read_one(paths[0], knowledge, columns)
    if not knowledge:
        raise knowledge.tally.nothing(paths[0], "triples")
    return knowledge


def _read_one(path: File, knowledge: Knowledge, columns: TripleColumns) -> None:
    nodes, edges = kgx.node_and_edge_files(path)
    if nodes and edges and not (path.is_dir() and table.split_files(path)):
        for file in nodes:
            kgx.read_nodes(file, knowledge)
        _read_tables(edges, knowledge, columns)
        _name_unread(path, [*nodes, *edges], knowledge)
    else:
        check_kind(path, "triples", columns_named=columns.are_given)
        _read(path, knowledge, columns)


def _read_together(files: list[File], knowledge: Knowledge, columns: TripleColumns) -> None:
    """Tables are read last and as one, since only all of their rows tell what the entities are."""
    numbered = [file for file in files if openke.split_files(file)]
    if numbered:
        table.add_triples(openke.read_openke(numbered, knowledge.tally), folder_of(numbered[0]), knowledge)
    tables = []
    for file in files:
        if file in numbered or _is_companion(file):
            continue
        if file.is_dir() or _is_ontology(file):
            _read_one(file, knowledge, columns)
        elif file in kgx.node_and_edge_files(file)[0]:
            kgx.read_nodes(file, knowledge)
        else:
            check_kind(file, "triples", columns_named=columns.are_given)
            tables.append(file)
    if tables:
        _read_files(tables, knowledge, columns)


def _is_companion(file: File) -> bool:
    return is_about(file) or (
        bool(_COMPANION.fullmatch(stem(file))) and not _is_ontology(file) and not _has_triples(file)
    )


def _has_triples(file: File) -> bool:
    guess = detect(file)
    return guess is not None and guess.kind == "triples" and guess.is_sure


def _is_ontology(file: File) -> bool:
    return suffix(file) in rdf_syntax.SUFFIXES or ((format := format_of(file)) is not None and format.name == "OBO")


def _name_unread(path: File, read: list[File], knowledge: Knowledge) -> None:
    for file in files_in(path, deep=False) if path.is_dir() else []:
        if file not in read and not _is_companion(file):
            knowledge.tally.skip_file("file beside the graph's own", file.name)


def _read(path: File, knowledge: Knowledge, columns: TripleColumns) -> None:
    if wordnet.is_wordnet(path):
        _require_no_columns(path, "WordNet", columns)
        wordnet.read_wordnet(path, knowledge)
    elif files := openke.split_files(path):
        _require_no_columns(path, "OpenKE", columns)
        table.add_triples(openke.read_openke(files, knowledge.tally), folder_of(files[0]), knowledge)
    elif path.is_dir():
        splits = table.split_files(path)
        files = splits or files_in(path, deep=False)
        if not splits and len(files) != 1:
            raise InputError(
                f"`{path}` has no train, valid or test file of triples, and no files of nodes and edges. "
                "Give the path of the file itself."
            )
        _read_files(files, knowledge, columns)
        _name_unread(path, files, knowledge)
    else:
        _read_files([path], knowledge, columns)


def _read_files(files: list[File], knowledge: Knowledge, columns: TripleColumns) -> None:
    first = files[0]
    format = format_of(first)
    if format and format.name == "OBO":
        _require_no_columns(first, "OBO", columns)
        obo.read_obo(first, knowledge)
    elif suffix(first) in rdf_syntax.SUFFIXES:
        _require_no_columns(first, "RDF", columns)
        rdf.read_rdf(files, knowledge)
    elif format and format.name == "ConceptNet" and not columns.are_given:
        conceptnet.read_conceptnet(files, knowledge)
    else:
        _read_tables(files, knowledge, columns)


def _read_tables(files: list[File], knowledge: Knowledge, columns: TripleColumns) -> None:
    rows = table.TripleRows(knowledge, columns)
    for file in files:
        rows.read(file)
    rows.finish(folder_of(files[0]))


def _require_no_columns(path: File, format: str, columns: TripleColumns) -> None:
    if columns.are_given:
        raise InputError(f"`{path}` is {format}, which has no columns. Leave out the columns and the relation.")
