"""What terms stand for in today's graph: through their variants and long forms, to concepts and definitions."""

from collections.abc import Sequence

from lexigraph.core.schema import EDGES
from lexigraph.index.short_forms import commonest_first
from lexigraph.store.engine import EdgeFilter, View, in_order


def ranked_targets(view: View, name: str, words: Sequence[str]) -> dict[str, list[str]]:
    """The keys of each word's concepts or definitions, from its first sense to its last."""
    edges = view.edges(EDGES[name], EdgeFilter(words))
    ranked = edges.sort_by([("rank", "ascending"), ("source", "ascending"), ("end", "ascending")])
    found: dict[str, dict[str, None]] = {word: {} for word in words}
    for word, key in zip(ranked["start"].to_pylist(), ranked["end"].to_pylist(), strict=True):
        found[word][key] = None
    return {word: list(keys) for word, keys in found.items()}


def variants(view: View, words: Sequence[str]) -> dict[str, list[str]]:
    """Each word with its other spellings, itself first."""
    found: dict[str, dict[str, None]] = {word: {word: None} for word in words}
    terms_of = _targets(view, words, "start")
    spellings_of = _targets(view, [*words, *(term for terms in terms_of.values() for term in terms)], "end")
    for word in found:
        for term in [word, *terms_of.get(word, ())]:
            found[word].update(dict.fromkeys([term, *spellings_of.get(term, ())]))
    return {word: list(spellings) for word, spellings in found.items()}


def _targets(view: View, words: Sequence[str], side: str) -> dict[str, list[str]]:
    edges = in_order(view.edges(EDGES["VARIANT_OF"], EdgeFilter(words, side)))
    other = "end" if side == "start" else "start"
    found: dict[str, list[str]] = {}
    for word, target in zip(edges[side].to_pylist(), edges[other].to_pylist(), strict=True):
        found.setdefault(word, []).append(target)
    return found


def long_forms(view: View, words: Sequence[str]) -> dict[str, list[str]]:
    """The long forms of those words that have any, the most often defined first."""
    edges = view.edges(EDGES["ABBREVIATES"], EdgeFilter(words))
    found: dict[str, list[str]] = {}
    for short, long, _ in commonest_first(edges):
        found.setdefault(short, []).append(long)
    return found


class Senses:
    """The concepts and definitions of some words. A short form means its commonest long form, if that is known."""

    def __init__(self, view: View, words: Sequence[str]) -> None:
        self._view = view
        self.spellings = variants(view, words)
        defined = long_forms(view, [spelling for found in self.spellings.values() for spelling in found])
        self.long_forms = {
            word: list(dict.fromkeys(long for spelling in found for long in defined.get(spelling, ())))
            for word, found in self.spellings.items()
        }
        self.spellings |= variants(view, [longs[0] for longs in self.long_forms.values() if longs])

    def names(self, word: str) -> list[str]:
        """The words that stand for the same thing: the word's spellings, then those of its commonest long form."""
        longs = self.long_forms[word]
        return list(dict.fromkeys([*self.spellings[word], *(self.spellings[longs[0]] if longs else ())]))

    def targets(self, edge: str) -> dict[str, list[str]]:
        """The keys at the far end of each word's NAMES or DEFINED_AS edges."""
        every_spelling = list({spelling for found in self.spellings.values() for spelling in found})
        ranked = ranked_targets(self._view, edge, every_spelling)

        def own(word: str) -> list[str]:
            return list(dict.fromkeys(key for spelling in self.spellings[word] for key in ranked[spelling]))

        return {word: (own(longs[0]) if longs else []) or own(word) for word, longs in self.long_forms.items()}
