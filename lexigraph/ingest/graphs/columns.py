"""Which columns of a table hold the parts of a triple."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lexigraph.core.advice import Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, suffix
from lexigraph.ingest.tables.reader import SEPARATORS, Table, open_tables, table_of_records
from lexigraph.ingest.tables.records import RECORDS, column_name
from lexigraph.ingest.tally import Tally

HEADS = ("head", "subject", "source", "from", "entity1", "h", "s")
RELATIONS = ("relation", "predicate", "relationship", "rel", "type", "r", "p")
TAILS = ("tail", "object", "target", "to", "entity2", "t", "o")


@dataclass(frozen=True)
class TripleColumns:
    """What the user said about a table. A column is its name, or its number from 1."""

    head: str | None = None
    tail: str | None = None
    relation: str | None = None
    fixed_relation: str | None = None
    head_name: str | None = None
    tail_name: str | None = None
    weight: str | None = None
    properties: Sequence[str] = ()
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.relation and self.fixed_relation:
            raise InputError("Give either ", Setting("relation_column"), " or ", Setting("relation"), ", not both.")
        if self.fixed_relation is not None and not self.fixed_relation.strip():
            raise InputError("The relation is empty. Give ", Setting("relation"), " a name, such as `treats`.")

    @property
    def named(self) -> list[str]:
        given = (self.head, self.tail, self.relation, self.head_name, self.tail_name, self.weight, *self.properties)
        return [column for column in given if column]

    @property
    def are_given(self) -> bool:
        return bool(self.named or self.fixed_relation)


@dataclass(frozen=True)
class Layout:
    """Where one table has each part. `relation` is None if the user fixed it."""

    head: int
    relation: int | None
    tail: int
    head_name: int | None
    tail_name: int | None
    weight: int | None
    properties: dict[str, int]

    def report(self, table: Table, tally: Tally) -> None:
        table.report(tally, head=self.head, relation=self.relation, tail=self.tail)
        table.report(tally, head_name=self.head_name, tail_name=self.tail_name, weight=self.weight)
        for column in self.properties.values():
            table.report(tally, properties=column)


def open_triple_tables(path: File, columns: TripleColumns, tally: Tally) -> list[Table]:
    names = [column_name(column) for column in columns.named if not column.isdecimal()]
    known = list(names)
    for given, usual in ((columns.head, HEADS), (columns.relation, RELATIONS), (columns.tail, TAILS)):
        if not given:
            known += usual
    if suffix(path) in RECORDS:
        return table_of_records(path)
    needed = 2 if columns.are_given else 3
    tables = open_tables(path, known, tally, needed, header=columns.header)
    if tables and tables[0].width == 1:
        tables = open_tables(path, known, tally, needed, SEPARATORS + " ", columns.header)
    if columns.header is None:
        tables = [table.with_header(True) if names or _names_both_ends(table) else table for table in tables]
    return tables


def _names_both_ends(table: Table) -> bool:
    """Whether a row that was taken for data is a header such as `source, target, weight`."""
    if table.header:
        return False
    words = {column_name(cell) for cell in table.sample[0] if len(cell) > 1}
    return not words.isdisjoint(HEADS) and not words.isdisjoint(TAILS)


def layout_of(table: Table, columns: TripleColumns) -> Layout:
    head = _find(table, columns.head, "head_column", HEADS)
    tail = _find(table, columns.tail, "tail_column", TAILS)
    relation = None
    if not columns.fixed_relation:
        # KGX has both `predicate` and `relation`, which is only the code that the predicate was mapped from.
        usual = ("predicate", *RELATIONS) if "subject" in table.header else RELATIONS
        relation = _find(table, columns.relation, "relation_column", usual)

    is_in_usual_order = head in (None, 0) and relation in (None, 1) and tail in (None, table.width - 1)
    if is_in_usual_order and not columns.named and table.width == (2 if columns.fixed_relation else 3):
        head = 0
        relation = None if columns.fixed_relation else 1
        tail = table.width - 1
    if head is None or tail is None or (relation is None and not columns.fixed_relation):
        raise _not_triples(table, lacks_only_relation=head is not None and tail is not None)
    if head == tail:
        raise InputError(f"`{table.path}`: the heads and tails are both in {table.label(head)}. Name two columns.")

    layout = Layout(
        head,
        relation,
        tail,
        head_name=_find(table, columns.head_name, "head_name_column"),
        tail_name=_find(table, columns.tail_name, "tail_name_column"),
        weight=_find(table, columns.weight, "weight_column"),
        properties={},
    )
    positions = [_position(table, column, "property_columns") for column in columns.properties]
    return replace(layout, properties={column_name(table.label(at)): at for at in positions})


def _find(table: Table, given: str | None, setting: str, usual: Sequence[str] = ()) -> int | None:
    return _position(table, given, setting) if given else table.column(usual)


def _position(table: Table, column: str, setting: str) -> int:
    name = column_name(column)
    if table.header.count(name) > 1:
        raise InputError(f"`{table.path}` has two columns called `{column}`. Give ", Setting(setting), " its number.")
    if name in table.header:
        return table.header.index(name)
    if column.isdecimal() and 1 <= int(column) <= table.width:
        return int(column) - 1
    raise InputError(f"`{table.path}` has no column `{column}` (found: {table.found}). Check ", Setting(setting), ".")


def _not_triples(table: Table, lacks_only_relation: bool) -> InputError:
    relation = (Setting("relation_column"), ", or give all rows one relation with ", Setting("relation"), ".")
    if lacks_only_relation:
        return InputError(f"`{table.path}` has no column of relations (found: {table.found}). Name it with ", *relation)
    problem = f"`{table.path}` is not a table of triples: it has {table.width} column(s) (found: {table.found}). "
    ends = ("Name the columns with ", Setting("head_column"), ", ", Setting("tail_column"), " and ")
    return InputError(problem, *ends, *relation)
