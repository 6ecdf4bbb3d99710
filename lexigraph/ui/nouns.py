"""Counts in everyday words, rather than under the schema's names."""

from collections.abc import Mapping

import lexigraph

_NOUNS = {label: label.lower() for label in lexigraph.NODES} | {"ExternalId": "outside id"}
_NOUNS |= {name: edge.label for name, edge in lexigraph.EDGES.items()}
_STATISTICS = [name for name, edge in lexigraph.EDGES.items() if edge.role.name in ("PIECE_USE", "TERM_USE")]
"""The edges that a corpus counts. They are added up, since only the Cypher page needs them apart."""
_IMPLIED = ("DEFINED_AS", "MENTIONS", "tokens")
"""The counts of definitions, of terms and of sentences say these already."""


def counted(count: int, noun: str) -> str:
    """`noun` is singular, and takes an s."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def counts(found: Mapping[str, int]) -> str:
    """A source's or a graph's counts. Those that the schema does not name are under a plural, such as `terms`."""
    totals: dict[str, int] = {}
    for name, count in found.items():
        if not count or name in _IMPLIED:
            continue
        if name in _STATISTICS or name.endswith(" sentences"):
            noun = "counted link" if name in _STATISTICS else "sentence"
            totals[noun] = totals.get(noun, 0) + count
        else:
            totals[_NOUNS.get(name, name.removesuffix("s"))] = count
    return ", ".join(counted(count, noun) for noun, count in totals.items()) or "nothing"
