"""The phrases to look for in a text, and which match is the mention where several overlap."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

import numpy as np
import pyarrow as pa

from lexigraph.index.names import Names, is_common
from lexigraph.index.phrases import Matches, PhraseIndex, covering, longest
from lexigraph.text.tokens import Tokens

TERMS = pa.schema(
    {"term": "string", "variants": pa.list_(pa.string()), "count": "int64", "documents": "int64", "score": "double"}
)
"""A corpus's terms. `variants` are the text's other spellings."""

_SPACE_IN_COMPOUND = re.compile(r"(?<=\D) | (?=\D)")


def identity(key: str) -> str:
    """What the keys of one term share. It joins `non polyposis` with `nonpolyposis`."""
    return _SPACE_IN_COMPOUND.sub("", key) if " " in key else key


@dataclass(frozen=True)
class Vocabulary:
    """Numbers the terms, in the order of their identities, and finds them.

    A term is `named` if a field's ontology or glossary has it. It is `firm` if that name is more than a common word, or
    if the text abbreviates it. The rest were mined, or come from a general dictionary.
    """

    identities: list[str]
    phrases: PhraseIndex
    term_of_phrase: np.ndarray
    named: np.ndarray
    firm: np.ndarray

    @classmethod
    def of(cls, mined: Iterable[str], abbreviated: Iterable[str], names: Names) -> "Vocabulary":
        """`mined` and `abbreviated` are keys."""
        abbreviated = list(abbreviated)
        keys = sorted({*mined, *abbreviated, *names.terms()})
        of_keys = [identity(key) for key in keys]
        numbers = {name: number for number, name in enumerate(sorted(set(of_keys)))}
        named, firm = np.zeros((2, len(numbers)), bool)
        named[[numbers[identity(key)] for key in names.field]] = True
        firm[[numbers[identity(key)] for key in (*abbreviated, *filterfalse(is_common, names.field))]] = True
        terms = np.array([numbers[name] for name in of_keys], np.int64)
        return cls(list(numbers), PhraseIndex.of(keys), terms, named, firm)

    def __len__(self) -> int:
        return len(self.identities)

    def __getitem__(self, key: str) -> int:
        return self._numbers[identity(key)]

    def number(self, key: str) -> int | None:
        return self._numbers.get(identity(key))

    def find(self, tokens: Tokens) -> Matches:
        """Every occurrence of every term. A match's `phrase` is the term's number."""
        found = self.phrases.find(tokens)
        return Matches(self.term_of_phrase[found.phrase], found.first, found.last)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.identities)}


def choose(matches: Matches, firm: np.ndarray, tokens: int) -> np.ndarray:
    """The mentions, which do not overlap: the longest firm matches, and then the longest others in the rest.

    So the mined phrase `Wilson disease gene` does not hide the concept `Wilson disease`. `firm` has a flag a match.
    """
    chosen = longest(matches, firm)
    taken_before = np.concatenate([[0], np.cumsum(covering(matches, chosen, tokens) >= 0)])
    is_free = taken_before[matches.last + 1] == taken_before[matches.first]
    return chosen | longest(matches, is_free)
