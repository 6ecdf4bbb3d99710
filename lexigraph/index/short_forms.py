"""Abbreviations, and what a short form stands for."""

from collections import Counter
from dataclasses import dataclass, replace

import pyarrow as pa

from lexigraph.index.names import can_be_term
from lexigraph.index.vocabulary import identity
from lexigraph.text.abbreviations import find_abbreviations
from lexigraph.text.tokens import phrase_keys

ABBREVIATIONS = pa.schema([("short", "string"), ("long", "string"), ("count", "int64")])


@dataclass(frozen=True)
class Abbreviation:
    """`count` is how often the text gives this short form for this long one."""

    short: str
    long: str
    count: int


@dataclass(frozen=True)
class Defined:
    """One place where a text gives a short form for a long one."""

    document: int
    short: str
    long: str
    short_key: str
    long_key: str

    @property
    def joins_terms(self) -> bool:
        """A short form such as `A` or `as` would be found everywhere, so it is listed but not looked for."""
        return can_be_term(self.short_key) and can_be_term(self.long_key)


def definitions_in(texts: list[str], documents: list[int]) -> list[Defined]:
    """`documents` has the number of each text's document."""
    found = [
        (document, short, long)
        for document, text in zip(documents, texts, strict=True)
        for short, long in find_abbreviations(text)
    ]
    short_keys = phrase_keys([short for _, short, _ in found])
    long_keys = phrase_keys([long for _, _, long in found])
    return [
        Defined(*place, short_key, long_key)
        for place, short_key, long_key in zip(found, short_keys, long_keys, strict=True)
        if identity(short_key) != identity(long_key)
    ]


def definitions_in_shard(batch: pa.RecordBatch) -> list[Defined]:
    return definitions_in(batch["text"].to_pylist(), batch["document"].to_pylist())


def listed(definitions: list[Defined]) -> pa.Table:
    """A row a pair, the most often defined first. A pair's variants count together, under its commonest spelling."""
    pairs: dict[tuple[str, str], Counter[tuple[str, str]]] = {}
    for found in definitions:
        spellings = pairs.setdefault((identity(found.short_key), identity(found.long_key)), Counter())
        spellings[found.short, found.long] += 1
    rows = []
    for spellings in pairs.values():
        short, long = max(spellings, key=lambda pair: (spellings[pair], pair))  # Lower case wins a tie.
        rows.append({"short": short, "long": long, "count": spellings.total()})
    table = pa.Table.from_pylist(rows, ABBREVIATIONS)
    return table.sort_by([("count", "descending"), ("short", "ascending"), ("long", "ascending")])


def commonest_first(abbreviates: pa.Table) -> list[tuple[str, str, int]]:
    """ABBREVIATES edges with keys for ends, as (short, long, count). A short form means the first one that it has."""
    counts: Counter[tuple[str, str]] = Counter()
    for edge in abbreviates.to_pylist():
        counts[edge["start"], edge["end"]] += edge["count"] or 1
    return sorted(((*pair, count) for pair, count in counts.items()), key=lambda pair: (-pair[2], pair[1], pair[0]))


def merged(listed: list[Abbreviation], in_graph: list[tuple[str, str, int]]) -> list[Abbreviation]:
    """One for each pair's variants, spelled as `listed`. The graph counts those whose forms can be terms."""
    pairs = [*listed, *(Abbreviation(*edge) for edge in in_graph)]
    keys = zip(phrase_keys([pair.short for pair in pairs]), phrase_keys([pair.long for pair in pairs]), strict=True)
    found: dict[tuple[str, str], Abbreviation] = {}
    for at, (pair, (short, long)) in enumerate(zip(pairs, keys, strict=True)):
        is_only_spelling = at < len(listed) and can_be_term(short) and can_be_term(long)
        earlier = found.get((identity(short), identity(long))) or replace(pair, count=0)
        count = earlier.count + (0 if is_only_spelling else pair.count)
        found[identity(short), identity(long)] = replace(earlier, count=count)
    return sorted(
        (pair for pair in found.values() if pair.count), key=lambda pair: (-pair.count, pair.short, pair.long)
    )
