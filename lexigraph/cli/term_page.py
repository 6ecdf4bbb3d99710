"""A term's page, as text for a person."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import lexigraph
from lexigraph.cli import output

_ITEMS_ON_A_LINE = 8
_DEFINITIONS_SHOWN = 6


def print_page(page: lexigraph.TermPage) -> None:
    found_in = f": {_counted(page.count, 'mention')} in {_counted(page.documents, 'document')}" if page.count else ""
    output.say(page.term + found_in)
    if page.rejected:
        output.say("You rejected it, so no list, tag or answer has it. `lexigraph reject --undo` brings it back.")
    _section("Other names", _other_names(page))
    glosses = {concept.gloss for concept in page.concepts}
    definitions = [found for found in page.definitions if found.text not in glosses]
    _section("Definitions", (f"{found.text} ({found.source})" for found in definitions[:_DEFINITIONS_SHOWN]))
    for concept in page.concepts:
        output.say("")
        has_a_name = concept.name and concept.name != concept.id
        output.say(f"Concept {concept.id}: {concept.name}" if has_a_name else f"Concept {concept.id}")
        for line in _about(concept):
            output.say(f"  {line}")
    _section("Suggestions", _suggested(page.suggestions))
    for scope, concepts in page.near_concepts.items():
        _section(f"A {scope} synonym of", (f"{concept.name} ({concept.id})" for concept in concepts))
    longer = [f"{concept.name} ({concept.id})" for concept in page.longer_concepts]
    _section("It names no concept, but begins a name of", _line("", longer))
    _section("Related terms", _line("", [neighbor.word for neighbor in page.related], None))
    _section("In the documents", cited(page.mentions))


def print_suggestions(title: str, suggestions: lexigraph.Suggestions | None) -> None:
    _section(title, (suggestions and _suggested(suggestions)) or ["No sentence seems to define it."])


def _suggested(suggestions: lexigraph.Suggestions) -> list[str]:
    lines = [f"[{one.document}] {one.text}" for one in suggestions.definitions]
    for label, matches in (("May be the same as: ", suggestions.same_as), ("May be a kind of: ", suggestions.parents)):
        lines += _line(label, [f"{match.name} ({match.score:.0%})" for match in matches])
    return lines


def cited(mentions: Sequence[lexigraph.Mention]) -> list[str]:
    """Sentences from several corpora also name their corpus, since two may have a document of one name."""
    if len({mention.source for mention in mentions}) > 1:
        return [f"[{mention.source}: {mention.document}] {mention.sentence}" for mention in mentions]
    return [f"[{mention.document}] {mention.sentence}" for mention in mentions]


def _other_names(page: lexigraph.TermPage) -> list[str]:
    lines = _line("Also spelled: ", page.variants)
    for pair in page.abbreviations:
        lines.append(f"{pair.short} stands for {pair.long} (defined {_counted(pair.count, 'time')})")
    return lines


def _about(concept: lexigraph.PlacedConcept) -> list[str]:
    lines = [concept.gloss] if concept.gloss else []
    lines += _line("Also called: ", [name for name in concept.names if name != concept.name])
    for scope, synonyms in concept.near_synonyms.items():
        lines += _line(f"{scope.capitalize()} synonyms: ", synonyms)
    if concept.ancestors:
        lines.append("A kind of: " + " > ".join(_names(concept.ancestors)))
    lines += _line("Also a kind of: ", _names([other for other in concept.parents if other not in concept.ancestors]))
    lines += _line("Its kinds: ", _names(concept.children))
    for relation, others in concept.relations.items():
        lines += _line(f"{relation}: ", _names(others))
    return lines + _elsewhere(concept)


def _elsewhere(concept: lexigraph.PlacedConcept) -> list[str]:
    references = []
    earlier_ids = []
    for reference in concept.cross_references:
        if reference.relation == "alt_id":
            earlier_ids.append(reference.id)
        elif reference.relation in ("xref", "exactMatch", None):
            references.append(reference.id)
        else:
            references.append(f"{reference.id} ({reference.relation})")
    others = [f"{other.name or other.id} ({other.id}, by {other.shared[0]})" for other in concept.counterparts]
    lines = _line("Cross-references: ", references, None)
    lines += _line("Earlier ids: ", earlier_ids)
    return lines + _line("In other ontologies: ", others)


def _names(concepts: Sequence[lexigraph.Concept]) -> list[str]:
    return list(dict.fromkeys(concept.name or concept.id for concept in concepts))


def _line(label: str, items: Sequence[str], most: int | None = _ITEMS_ON_A_LINE) -> list[str]:
    return [label + output.listed(items, most)] if items else []


def _section(title: str, lines: Iterable[str]) -> None:
    for number, line in enumerate(lines):
        if number == 0:
            output.say("")
            output.say(title)
        output.say(f"  {line}")


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
