"""Knowledge graphs as tables, with a head, a relation and a tail in each row."""

import json
import math
import re
from collections.abc import Iterable

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, files_in, lines, malformed, stem
from lexigraph.ingest.graphs.columns import Layout, TripleColumns, layout_of, open_triple_tables
from lexigraph.ingest.graphs.mappings import mapping_relation
from lexigraph.ingest.graphs.wn18 import Triple, is_wn18, resolve_wn18
from lexigraph.ingest.knowledge import Knowledge
from lexigraph.ingest.tables.reader import Table
from lexigraph.text.identifiers import looks_like_id

_SPLIT = re.compile(r"(.*[-_.])?(train|valid|dev|test)", re.IGNORECASE)
_NEGATED = re.compile(r"true|yes|1|not(?:\|.*)?", re.IGNORECASE)
_SYNSET_NAME = re.compile(r"(.+)\.[nvasr]\.(\d\d)")
# How spreadsheets, R, pandas and databases write a missing value.
_MISSING = {"", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "\\N"}
# Three digits after a comma may be thousands.
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))(?:[eE][-+]?\d+)?")

Extras = tuple[float | None, str | None]
"""A triple's weight, and its other properties as JSON."""
_NO_EXTRAS: Extras = (None, None)


def split_files(folder: File) -> list[File]:
    return [file for file in files_in(folder, deep=False) if _SPLIT.fullmatch(stem(file))]


def add_triples(triples: Iterable[Triple], folder: File, knowledge: Knowledge) -> None:
    rows = TripleRows(knowledge, TripleColumns())
    for triple in triples:
        rows.add(triple)
    rows.finish(folder)


class TripleRows:
    """The rows of a source's tables. They are held to the end, since only all of them tell what the entities are."""

    def __init__(self, knowledge: Knowledge, columns: TripleColumns) -> None:
        self._knowledge = knowledge
        self._columns = columns
        self._triples: list[Triple] = []
        self._extras: list[Extras] = []
        self._names: dict[str, dict[str, None]] = {}

    def add(self, triple: Triple, extras: Extras = _NO_EXTRAS) -> None:
        self._triples.append(triple)
        self._extras.append(extras)

    def read(self, path: File) -> None:
        for table in open_triple_tables(path, self._columns, self._knowledge.tally):
            self._read_table(table, layout_of(table, self._columns))

    def _read_table(self, table: Table, layout: Layout) -> None:
        tally = self._knowledge.tally
        layout.report(table, tally)
        fixed_relation = (self._columns.fixed_relation or "").strip()
        qualifiers = [at for at, name in enumerate(table.header) if name in ("negated", "qualifier")]
        for number, cells in table.rows(tally):
            relation = fixed_relation if layout.relation is None else cells[layout.relation]
            triple = (cells[layout.head], relation, cells[layout.tail])
            if cells[0].startswith("#") and not all(triple):
                tally.skip("comment")
            elif self._columns.are_given and not _MISSING.isdisjoint(triple):
                tally.skip("without a head, a relation or a tail")
            elif not all(triple):
                raise malformed(table.path, number, "a triple needs a head, a relation and a tail")
            elif any(_NEGATED.fullmatch(cells[column]) for column in qualifiers):
                tally.skip("negated")
            elif table.holds_lists(triple):
                raise malformed(table.path, number, "a head, a relation and a tail must each be one value, not a list")
            else:
                self.add(triple, _extras(table, number, cells, layout))
                for key, name in ((layout.head, layout.head_name), (layout.tail, layout.tail_name)):
                    if name is not None and cells[name] not in _MISSING:
                        self._name(table, number, cells[key], cells[name])

    def _name(self, table: Table, number: int, key: str, name: str) -> None:
        names = self._names.setdefault(key, {})
        if key.isdigit() and names and name.lower() not in map(str.lower, names):
            raise InputError(
                f"`{table.path}`, line {number}: the id {key} is both `{next(iter(names))}` and `{name}`. "
                "Give the ids prefixes, or name the columns of names with ",
                Setting("head_column"),
                " and ",
                Setting("tail_column"),
                ".",
            )
        names[name] = None

    def finish(self, folder: File) -> None:
        """An entity is its own name, unless it is a WordNet offset or a column, a file or a node names it."""
        knowledge = self._knowledge
        is_bare = bool(self._triples) and not self._names and not knowledge
        if is_bare and not self._columns.are_given and is_wn18(self._triples):
            resolve_wn18(self._triples, folder, knowledge)
            return
        if is_bare and self._are_only_numbers():
            raise InputError(
                "The triples are only numbers, which name no words. Give OpenKE's whole folder, or use names."
            )
        texts = folder / "entity2text.txt"
        labels = dict(line.split("\t")[:2] for _, line in lines(texts) if "\t" in line) if texts.is_file() else {}
        for entity in self._relate():
            if entity in self._names:
                knowledge.copied(entity, self._names[entity])
            elif knowledge.has_name(entity):
                continue
            elif synset := _SYNSET_NAME.fullmatch(entity):
                knowledge.guess(entity, synset[1].replace("_", " "), rank=max(int(synset[2]) - 1, 0))
            elif labels.get(entity):
                knowledge.entity(entity, [labels[entity]])
            else:
                knowledge.guess(entity, entity.replace("_", " "))
        knowledge.standardise_ids()

    def _are_only_numbers(self) -> bool:
        if self._columns.are_given:
            return all(head.isdigit() and tail.isdigit() for head, _, tail in self._triples)
        return all(cell.isdigit() for triple in self._triples for cell in triple)

    def _relate(self) -> list[str]:
        """Add the rows, and return the entities of those that are facts, in the order in which they came."""
        mappings = {relation: mapping_relation(relation) for relation in {triple[1] for triple in self._triples}}
        entities: dict[str, None] = {}
        for (head, relation, tail), extras in zip(self._triples, self._extras, strict=True):
            mapping = mappings[relation]
            if mapping and looks_like_id(tail):
                self._knowledge.cross_refer(head, mapping, tail)
                if head in self._names or not looks_like_id(head):
                    entities[head] = None
                continue
            self._knowledge.relate(head, relation.removeprefix("biolink:").lstrip("_") or relation, tail, *extras)
            entities[head] = None
            entities[tail] = None
        return list(entities)


def _extras(table: Table, number: int, cells: list[str], layout: Layout) -> Extras:
    if layout.weight is None and not layout.properties:
        return _NO_EXTRAS
    weight = None if layout.weight is None else _weight(table, number, cells[layout.weight])
    properties = {name: cells[column] for name, column in layout.properties.items() if cells[column] not in _MISSING}
    return weight, json.dumps(properties, ensure_ascii=False) if properties else None


def _weight(table: Table, number: int, cell: str) -> float | None:
    if cell in _MISSING:
        return None
    try:
        weight = float(cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell)
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight):
        problem = f"`{table.path}`, line {number}: the weight `{cell[:30]}` is not a plain number such as 1234.5. "
        raise InputError(problem, "Correct it, or keep the column as text with ", Setting("property_columns"), ".")
    return weight
