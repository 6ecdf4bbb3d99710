"""Which of a workspace's names and defined words are terms wherever a text has them."""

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
    """The spellings under each key. `field` has the keys that a source other than a general dictionary gives."""

    spellings: dict[str, list[str]]
    field: set[str]

    @classmethod
    def of(cls, *edges: pa.Table) -> "Names":
        """From NAMES and DEFINED_AS edges, with keys for their ends."""
        table = pa.concat_tables([part.select(["start", "source"]) for part in edges])
        table = table.group_by(["start", "source"]).aggregate([]).sort_by("start")
        is_general = among(table["source"], general_sources(table["start"], table["source"]))
        names = table["start"].to_pylist()
        spellings: dict[str, list[str]] = {}
        field = set()
        for name, key, in_dictionary in zip(names, phrase_keys(names), is_general.tolist(), strict=True):
            if can_be_term(key):
                if name not in spellings.setdefault(key, []):
                    spellings[key].append(name)
                if not in_dictionary:
                    field.add(key)
        return cls(spellings, field)

    @cached_property
    def digest(self) -> str:
        """It changes whenever a name does."""
        names = [name for spellings in self.spellings.values() for name in spellings]
        return f"{hashes([chr(10).join([*names, *sorted(self.field)])])[0]:x}"

    def terms(self) -> list[str]:
        """The keys that count as terms: a field's all, and a general dictionary's rare words and full phrases."""
        return [key for key in self.spellings if key in self.field or _is_special(key)]


def can_be_term(key: str) -> bool:
    """Not a lone letter, a number, or only stop words: "in" is no mention of indium."""
    if len(key) < 2 and key.isascii():
        return False
    words = (token for token in key.split(" ") if token not in STOP_WORDS)
    return any(character.isalpha() for word in words for character in word)


def is_common(key: str) -> bool:
    return key in _commonest(COMMON_WORDS)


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
