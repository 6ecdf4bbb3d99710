"""The lists of a workspace's terms and abbreviations."""

from dataclasses import dataclass, replace

from lexigraph.core.advice import Action
from lexigraph.core.entries import is_entry
from lexigraph.core.errors import InputError, require_at_least
from lexigraph.core.schema import CONCEPT
from lexigraph.index.short_forms import Abbreviation
from lexigraph.index.vocabulary import identity
from lexigraph.operations.runs import pick_source
from lexigraph.operations.terms.suggesting import Suggestions, suggestions_for
from lexigraph.store.engine import View
from lexigraph.store.live_index import LiveIndex
from lexigraph.store.senses import Senses
from lexigraph.store.storage import Snapshot


@dataclass(frozen=True)
class Term:
    """`variants` are the text's other spellings, and `count` includes them. `concepts` are ids.

    `score`, from 0 to 1, says how typical of its corpus the term is. `defined` says that it has a definition.
    `suggestions` are there only if they were asked for.
    """

    term: str
    variants: list[str]
    count: int
    documents: int
    score: float
    concepts: list[str]
    defined: bool
    suggestions: Suggestions | None = None


def terms(now: Snapshot, corpus: str | None, top: int | None, undefined: bool, suggest: bool) -> list[Term]:
    require_at_least(1, top=top)
    require_corpus(now, corpus)
    index = now.index
    found = _merged([row for row in index.terms.to_pylist() if corpus in (None, row["source"])], index)
    if not undefined:
        found = found[:top]
    senses = Senses(now.graph, [term.term for term in found])
    concepts = senses.targets("NAMES")
    definitions = senses.targets("DEFINED_AS")
    found = [replace(term, concepts=concepts[term.term], defined=bool(definitions[term.term])) for term in found]
    if undefined:
        bare = _without_definitions(now.graph, [concept for term in found for concept in term.concepts])
        found = [term for term in found if bare.issuperset(term.concepts) and not term.defined][:top]
    if suggest:
        suggested = suggestions_for(index, [[term.term, *term.variants] for term in found])
        found = [replace(term, suggestions=own) for term, own in zip(found, suggested, strict=True)]
    return found


def _without_definitions(view: View, concepts: list[str]) -> set[str]:
    """A glossary may give a term only a synonym, or name it only as a parent."""
    rows = view.nodes(CONCEPT, concepts)
    return set(rows["id"].filter(is_entry(rows["id"]) & rows["gloss"].is_null().to_numpy()).to_pylist())


def _merged(rows: list[dict], index: LiveIndex) -> list[Term]:
    """A term of several corpora has all its mentions, and the spelling and score from where it scores best."""
    rows.sort(key=lambda row: (-row["score"], -row["count"], row["term"]))
    found: dict[str, Term] = {}
    for row, key in zip(rows, index.tagger.vocabulary.keys_of([row["term"] for row in rows]), strict=True):
        best = found.get(identity(key)) or Term(row["term"], [], 0, 0, round(row["score"], 4), [], False)
        spellings = dict.fromkeys([*best.variants, row["term"], *row["variants"]])
        found[identity(key)] = replace(
            best,
            variants=[spelling for spelling in spellings if spelling != best.term],
            count=best.count + row["count"],
            documents=best.documents + row["documents"],
        )
    return list(found.values())


def abbreviations(now: Snapshot, corpus: str | None) -> list[Abbreviation]:
    require_corpus(now, corpus)
    return list(now.index.abbreviations(corpus))


def require_corpus(now: Snapshot, name: str | None) -> None:
    """The named one, or without a name, any."""
    if not any(source.kind == "corpus" for source in now.catalog.sources().values()):
        raise InputError("The workspace has no corpus. Add one with ", Action("ingest corpus"), ".")
    if name is not None:
        pick_source(now, "corpus", name)
