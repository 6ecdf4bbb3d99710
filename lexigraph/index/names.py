"""Which of a workspace's names and defined words are terms wherever a text has them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import pyarrow as pa
import pyarrow.compute as pc

from lexigraph.core.graph import among
from lexigraph.core.hashing import hashes
from lexigraph.text.keys import token_key
from lexigraph.text.tokens import phrase_keys
from lexigraph.text.words import STOP_WORDS

COMMON_WORDS = 20_000
"""About an educated reader's vocabulary. A dictionary's having such a word says nothing about the field."""
EVERYDAY_WORDS = 1_000
GENERAL_SHARE = 0.5
"""WordNet and Wiktionary have nearly all everyday words, and a field's ontology or glossary a few in a hundred."""


@dataclass(frozen=True)
class Names:
    """The spellings under each key. `field` has the keys that a source other than a general dictionary gives.

    `apart` are plurals that are terms of their own, as `term_keys` takes them. `capitalised` are the keys of everyday
    words that a field's sources write with a capital. Those are `proper` names if the source has few capitals.
    """

    spellings: dict[str, list[str]]
    field: set[str]
    apart: frozenset[str] = frozenset()
    capitalised: frozenset[str] = frozenset()
    proper: frozenset[str] = frozenset()

    @classmethod
    def of(cls, *edges: pa.Table) -> "Names":
        """From NAMES and DEFINED_AS edges, with keys for their ends."""
        every = pa.concat_tables([part.select(["start", "end", "source"]) for part in edges])
        table = every.group_by(["start", "source"]).aggregate([]).sort_by("start")
        is_general = among(table["source"], general_sources(table["start"], table["source"]))
        names = table["start"].to_pylist()
        keys = phrase_keys(names)
        own = {name: key for name, key, general in zip(names, keys, is_general.tolist(), strict=True) if not general}
        apart = _plurals_apart(own, every)
        spellings: dict[str, list[str]] = {}
        field = set()
        for name, key, in_dictionary in zip(names, _with_plurals(names, keys, apart), is_general.tolist(), strict=True):
            if can_be_term(key):
                if name not in spellings.setdefault(key, []):
                    spellings[key].append(name)
                if not in_dictionary:
                    field.add(key)

        capitalised = {key for name, key in own.items() if name.istitle() and " " not in key and is_common(key)}
        capitalised -= {key for name, key in own.items() if key in capitalised and not name.istitle()}
        in_small_letters = _in_small_letters(table.filter(~is_general))
        proper = {own[name] for name in in_small_letters if own[name] in capitalised}
        return cls(spellings, field, apart, frozenset(capitalised), frozenset(proper))

    @cached_property
    def digest(self) -> str:
        """It changes whenever a name does."""
        names = [name for spellings in self.spellings.values() for name in spellings]
        return f"{hashes([chr(10).join([*names, *sorted(self.field), *sorted(self.apart)])])[0]:x}"

    def terms(self) -> list[str]:
        """The keys that count as terms: a field's all, and a general dictionary's rare words and full phrases."""
        return [key for key in self.spellings if key in self.field or _is_special(key)]


def term_keys(phrases: Sequence[str], apart: Collection[str]) -> list[str]:
    """As `phrase_keys`, but a plural that stands `apart` keeps its ending."""
    return _with_plurals(phrases, phrase_keys(phrases), apart)


def _with_plurals(phrases: Sequence[str], keys: list[str], apart: Collection[str]) -> list[str]:
    if not apart:
        return keys
    return [own if (own := _plural(phrase, key)) in apart else key for phrase, key in zip(phrases, keys, strict=True)]


def _plural(phrase: str, key: str) -> str:
    """The key with its last word as the phrase has it, if that is a plural. Else nothing."""
    word = phrase.rpartition(" ")[2].lower()
    if key.endswith(word) or not word.isalpha():
        return ""
    before, space, last = key.rpartition(" ")
    return before + space + word if word.isascii() and token_key(word) == last else ""


def _plurals_apart(keys: dict[str, str], edges: pa.Table) -> frozenset[str]:
    """Those that a source defines apart from their singular, as `securities`, and names such as `Windows`."""
    plurals = {name: own for name, key in keys.items() if (own := _plural(name, key))}
    wanted = {keys[name] for name in plurals}
    meanings: dict[tuple[str, bool], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for edge in edges.filter(among(edges["start"], [name for name in keys if keys[name] in wanted])).to_pylist():
        meanings[keys[edge["start"]], edge["start"] in plurals][edge["source"]].add(edge["end"])
    apart = set()
    for name, own in plurals.items():
        of_singular, of_plural = meanings[keys[name], False], meanings[keys[name], True]
        differs = any(of_plural[source].isdisjoint(of_singular[source]) for source in of_plural.keys() & of_singular)
        if differs or (name.istitle() and not of_singular and is_common(keys[name])):
            apart.add(own)
    return frozenset(apart)


def _in_small_letters(names: pa.Table) -> list[str]:
    """The names of the sources that begin most of theirs with a small letter."""
    is_small = pc.utf8_is_lower(pc.utf8_slice_codeunits(names["start"], 0, 1))
    shares = names.append_column("small", is_small).group_by("source").aggregate([("small", "mean")])
    sources = shares["source"].filter(pc.greater_equal(shares["small_mean"], 0.5))
    return names["start"].filter(among(names["source"], sources)).to_pylist()


def can_be_term(key: str) -> bool:
    """Not a lone letter, a number, or only stop words: "in" is no mention of indium."""
    if len(key) < 2 and key.isascii():
        return False
    words = (token for token in key.split(" ") if token not in STOP_WORDS)
    return any(character.isalpha() for word in words for character in word)


def is_common(key: str, among_the_first: int = COMMON_WORDS) -> bool:
    return key in _commonest(among_the_first)


def _is_special(key: str) -> bool:
    tokens = key.split(" ")
    has_a_word = any(len(token) > 1 or not token.isascii() for token in tokens)  # Unlike `e.g.`
    return has_a_word and not is_common(key) and tokens[0] not in STOP_WORDS and tokens[-1] not in STOP_WORDS


def general_sources(names: pa.Array | pa.ChunkedArray, sources: pa.Array | pa.ChunkedArray) -> list[str]:
    """The sources that are dictionaries of the whole language, given each name with its source."""
    if len(names) <= GENERAL_SHARE * EVERYDAY_WORDS / 2:  # Too few, and the list of words takes a moment to load.
        return []
    everyday = _commonest(EVERYDAY_WORDS)
    table = pa.table({"name": pc.utf8_lower(names), "source": sources})
    found = table.filter(among(table["name"], everyday)).group_by("source").aggregate([("name", "count_distinct")])
    return found["source"].filter(pc.greater(found["name_count_distinct"], GENERAL_SHARE * len(everyday))).to_pylist()


@cache
def _commonest(count: int) -> frozenset[str]:
    from wordfreq import top_n_list

    return frozenset(map(token_key, top_n_list("en", count))) - STOP_WORDS
