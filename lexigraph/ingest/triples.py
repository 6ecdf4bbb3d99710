"""Knowledge graphs as tables of head, relation and tail."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import empty, files_in, malformed, stem
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tables import SEPARATORS, open_table
from lexigraph.ingest.wn18 import Triple, is_wn18, resolve_wn18

HEADS = ("head", "subject", "source", "from", "entity1", "h", "s")
RELATIONS = ("relation", "predicate", "relationship", "rel", "type", "r", "p")
TAILS = ("tail", "object", "target", "to", "entity2", "t", "o")
_SPLIT = re.compile(r"(.*[-_.])?(train|valid|dev|test)", re.IGNORECASE)


def read_triples(path: Path, source: str) -> Knowledge:
    """Read a table, or a folder of train, valid and test tables."""
    files = [file for file in files_in(path) if _SPLIT.fullmatch(stem(file))] if path.is_dir() else [path]
    if not files:
        raise InputError(f"`{path}` has no train, valid or test file of triples. Give the path of the file itself.")
    triples = [triple for file in files for triple in _read_table(file)]
    if not triples:
        raise empty(path, "triples")
    if is_wn18(triples):
        return resolve_wn18(triples, files[0].parent, source)

    knowledge, senses = Knowledge(source), Counter[str]()
    for head, relation, tail in triples:
        knowledge.relate(head, relation.lstrip("_") or relation, tail)
    for entity in dict.fromkeys(entity for head, _, tail in triples for entity in (head, tail)):
        word = entity.replace("_", " ")
        knowledge.concept(entity, [(word, senses[word])])
        senses[word] += 1
    return knowledge


def _read_table(path: Path) -> Iterator[Triple]:
    known = HEADS + RELATIONS + TAILS
    table = open_table(path, known, 3)
    if table and table.width == 1:
        table = open_table(path, known, 3, SEPARATORS + " ")
    if table is None:
        return
    columns = [table.column(names) for names in (HEADS, RELATIONS, TAILS)] if table.header else [0, 1, 2]
    head, relation, tail = columns
    if head is None or relation is None or tail is None or (not table.header and table.width != 3):
        raise InputError(
            f"`{path}` is not a table of triples: it has {table.width} column(s). "
            "Give it three columns, or a header that names head, relation and tail."
        )
    for number, cells in table.rows():
        triple = (cells[head], cells[relation], cells[tail])
        if all(triple):
            yield triple
        elif not cells[0].startswith("#"):
            raise malformed(path, number, "a triple needs a head, a relation and a tail")
