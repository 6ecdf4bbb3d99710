"""The workspace's glossary: the concepts of its field, each with its names, its definition and its links."""

from collections.abc import Sequence
from itertools import compress

from lexigraph.core.entries import Entry
from lexigraph.core.errors import require_choice
from lexigraph.core.relations import HAS_KIND, IS_KIND, phrase_of
from lexigraph.core.schema import CONCEPT, EDGES
from lexigraph.store.engine import EdgeFilter, in_order
from lexigraph.store.senses import variants
from lexigraph.store.storage import Snapshot
from lexigraph.text.identifiers import looks_like_id

_RELATED = ("related", "is related to")


def glossary(now: Snapshot, sources: Sequence[str] | None) -> list[Entry]:
    """By default of every source but a general dictionary. Rejected terms are left out."""
    for name in sources or ():
        require_choice("source", name, now.catalog.sources())
    only = EdgeFilter(sources=sources) if sources else EdgeFilter(without_sources=now.index.dictionaries)
    naming = in_order(now.graph.edges(EDGES["NAMES"], only)).to_pylist()
    names: dict[str, dict[str, None]] = {}
    for edge in compress(naming, ~now.index.rejected.among([edge["start"] for edge in naming])):
        if not looks_like_id(edge["start"]):
            names.setdefault(edge["end"], {})[edge["start"]] = None
    concepts = now.graph.nodes(CONCEPT, list(names)).to_pylist()
    is_rejected = now.index.rejected.among([concept["name"] or "" for concept in concepts])
    spellings = variants(now.graph, list({name for own in names.values() for name in own}))

    entries = {}
    for concept in compress(concepts, ~is_rejected):
        own = list(names[concept["id"]])
        term = concept["name"] if concept["name"] and not looks_like_id(concept["name"]) else own[0]
        others = sorted({spelling for name in own for spelling in spellings[name]} - {*own})
        synonyms = [name for name in own if name != term]
        entries[concept["id"]] = Entry(concept["id"], term, concept["gloss"], synonyms, others)
    for edge in in_order(now.graph.edges(EDGES["RELATED"], only)).to_pylist():
        if edge["start"] in entries and edge["end"] in entries:
            start, end, phrase = entries[edge["start"]], entries[edge["end"]], phrase_of(edge["relation"])
            if phrase == IS_KIND:
                start.parents[end.id] = end.term
            elif phrase == HAS_KIND:
                end.parents[start.id] = start.term
            elif phrase.words in _RELATED:
                start.related[end.id] = end.term
    return sorted(entries.values(), key=lambda entry: (entry.term.casefold(), entry.term, entry.id))
