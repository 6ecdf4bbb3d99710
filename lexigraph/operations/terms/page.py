"""Everything that a workspace knows about one term."""

from dataclasses import dataclass, field, replace
from itertools import compress

from lexigraph.core.errors import InputError, UnknownWord, require_at_least
from lexigraph.core.schema import DEFINITION
from lexigraph.index.names import is_common
from lexigraph.index.short_forms import Abbreviation
from lexigraph.index.vocabulary import identity
from lexigraph.operations.terms.search import Mention, mentions_of
from lexigraph.operations.terms.suggesting import Suggestions, suggestions_for
from lexigraph.store import lookup
from lexigraph.store.cross_references import concepts_with_id
from lexigraph.store.engine import EVERY_EDGE, View
from lexigraph.store.hierarchy import PlacedConcept, near_concepts, place
from lexigraph.store.live_index import LiveIndex
from lexigraph.store.neighbors import Neighbor, as_neighbors, leaving
from lexigraph.store.senses import Senses
from lexigraph.store.storage import Snapshot
from lexigraph.store.suggestions import suggest
from lexigraph.text.tokens import phrase_keys
from lexigraph.text.words import tidy

_RELATED_SHOWN = 12
# The middle of the miner's scale. In medical abstracts "cancer" and "kinase" are above it, "common" and "adult" below.
_TYPICAL_SCORE = 0.5


@dataclass(frozen=True)
class TermPage:
    """`abbreviations` are the pairs that have the term on either side. `count` and `documents` include its variants.

    `near_concepts` are those that the term does not name, but is a broad, narrow or related synonym of. A term
    that names no concept has `longer_concepts`: those with a name that begins with it. One that has no definition has
    `suggestions`.
    """

    term: str
    variants: list[str]
    abbreviations: list[Abbreviation]
    definitions: list[lookup.Definition]
    concepts: list[PlacedConcept]
    related: list[Neighbor]
    count: int
    documents: int
    mentions: list[Mention]
    near_concepts: dict[str, list[lookup.Concept]] = field(default_factory=dict)
    longer_concepts: list[lookup.Concept] = field(default_factory=list)
    suggestions: Suggestions = field(default_factory=Suggestions)
    rejected: bool = False


def show(now: Snapshot, text: str, top: int) -> TermPage:
    """For an id, the page is that of its concept's name, with the concepts that have the id."""
    require_at_least(1, top=top)
    concepts = [place(now.graph, concept) for concept in concepts_with_id(now.graph, text)[:top]]
    if not concepts:
        return _page(now, text, top)
    labels = [name for concept in concepts for name in concept.names if name == concept.name and name != concept.id]
    if labels and phrase_keys(labels)[0]:
        return replace(_page(now, labels[0], top), concepts=concepts)
    return TermPage(tidy(text), [], [], [], concepts, related=[], count=0, documents=0, mentions=[])


def _page(now: Snapshot, text: str, top: int) -> TermPage:
    index = now.index
    key = index.key_of(text)
    if not key:
        raise InputError("The term is empty. Give a word or a phrase.")
    word = _spelling(now.graph, index, text, key)
    if word:
        key = index.key_of(word)
    cited = mentions_of(index, [word or text], top)
    if not word and not cited:
        raise UnknownWord(f"`{text}` is in no document and no source. {_did_you_mean(now.graph, text)}")
    word = word or tidy(text)

    senses = Senses(now.graph, [word])
    rows = index.terms_with(key)
    pairs = _pairs_with(key, index.abbreviations())
    meant = [word, *senses.long_forms[word][:1]]
    own_names = {*senses.spellings[meant[-1]], *(name for pair in pairs for name in (pair.short, pair.long))}
    concepts = senses.targets("NAMES")[word]
    related = _related(now.graph, [*senses.spellings[word], *meant], own_names)
    names = list(dict.fromkeys([*senses.names(word), *_capitals(meant[-1])]))
    placed = [place(now.graph, concept) for concept in concepts[:top]]
    definitions = _definitions(now.graph, senses.targets("DEFINED_AS")[word]) or _of_concepts(now.graph, placed)
    is_defined = definitions or any(concept.gloss for concept in placed)
    related = list(compress(related, ~index.rejected.among([neighbor.word for neighbor in related])))
    return TermPage(
        term=word,
        variants=senses.spellings[word][1:],
        abbreviations=pairs,
        definitions=definitions,
        concepts=placed,
        related=_everyday_words_last(related, index)[:_RELATED_SHOWN],
        count=sum(row["count"] for row in rows),
        documents=sum(row["documents"] for row in rows),
        mentions=cited,
        near_concepts=near_concepts(now.graph, names),
        longer_concepts=[] if concepts else lookup.concepts_beginning(now.graph, names),
        suggestions=Suggestions() if is_defined or not cited else suggestions_for(index, [names])[0],
        rejected=bool(index.rejected.among([word])[0]),
    )


def _capitals(word: str) -> list[str]:
    """A corpus's term is in lower case, where an ontology often begins its synonyms with a capital."""
    return [word.lower(), word[:1].upper() + word[1:]]


def _spelling(view: View, index: LiveIndex, text: str, key: str) -> str | None:
    """The graph's word for what was typed: a term or a field's name, else a word so spelled, else a variant."""
    if rows := index.terms_with(key):
        return rows[0]["term"]
    if named := index.tagger.named(key):
        return named
    try:
        word = lookup.find_word(view, text)
    except UnknownWord:
        return index.tagger.spelling(key)
    # "movies" may be in the graph only as a word piece. Its key, "movie", is then what the dictionary has.
    return next((form for form in (word, key) if lookup.concepts(view, form) or lookup.definitions(view, form)), word)


def _did_you_mean(view: View, text: str) -> str:
    close = suggest(view, text, 3)
    return f"Did you mean {' or '.join(f'`{word}`' for word in close)}?" if close else "Check its spelling."


def _pairs_with(key: str, pairs: list[Abbreviation]) -> list[Abbreviation]:
    short_keys = phrase_keys([pair.short for pair in pairs])
    long_keys = phrase_keys([pair.long for pair in pairs])
    sides = zip(pairs, map(identity, short_keys), map(identity, long_keys), strict=True)
    return [pair for pair, short, long in sides if identity(key) in (short, long)]


def _definitions(view: View, keys: list[str]) -> list[lookup.Definition]:
    nodes = {row.pop("id"): lookup.Definition(**row) for row in view.nodes(DEFINITION, keys).to_pylist()}
    return [nodes[key] for key in keys]


def _of_concepts(view: View, concepts: list[PlacedConcept]) -> list[lookup.Definition]:
    """A synonym that a user gave has no definition of its own."""
    named = [(concept.name, concept.gloss) for concept in concepts if concept.name and concept.gloss]
    return [found for name, gloss in named for found in lookup.definitions(view, name) if found.text == gloss]


def _related(view: View, words: list[str], own_names: set[str]) -> list[Neighbor]:
    """The terms that share sentences with any of `words`, each once, the strongest first."""
    found: dict[str, Neighbor] = {}
    for neighbor in as_neighbors(leaving(view, "CO_OCCURS", words, EVERY_EDGE), "CO_OCCURS"):
        if neighbor.word not in own_names and neighbor.word not in words:
            found.setdefault(neighbor.word, neighbor)
    return list(found.values())


def _everyday_words_last(related: list[Neighbor], index: LiveIndex) -> list[Neighbor]:
    """Ontologies name "common" and "adult" too, but such a word says little unless it is typical of the corpus."""

    def is_everyday(neighbor: Neighbor) -> bool:
        [key] = phrase_keys([neighbor.word])
        scores = [row["score"] for row in index.terms_with(key)]
        return max(scores, default=0) < _TYPICAL_SCORE and is_common(key)

    return sorted(related, key=is_everyday)
