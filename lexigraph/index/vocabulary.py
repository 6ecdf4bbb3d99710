"""The phrases to look for in a text, and which match is the mention where several overlap."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse

import numpy as np
import pyarrow as pa

from lexigraph.index.names import Names, is_common, term_keys
from lexigraph.index.phrases import Matches, PhraseIndex, covering, longest
from lexigraph.text.code import code_joints
from lexigraph.text.keys import ARABIC, other_keys, token_key
from lexigraph.text.tokens import Tokens, keys_in_a_sentence

TERMS = pa.schema(
    {"term": "string", "variants": pa.list_(pa.string()), "count": "int64", "documents": "int64", "score": "double"}
)
"""A corpus's terms. `variants` are the text's other spellings."""

CAPITAL = 1  # `Go` is not in "go away".
UNDERSCORE = 2  # Nor is `__future__` in "the future".

_SPACE_IN_COMPOUND = re.compile(r"(?<=\D) | (?=\D)")


def identity(key: str) -> str:
    """What the keys of one term share. It joins `non polyposis` with `nonpolyposis`, and `type II` with `type 2`.

    Capitals matter only in a word that stands alone.
    """
    if " " not in key:
        return key
    first, *rest = key.lower().split(" ")
    return _SPACE_IN_COMPOUND.sub("", " ".join([first, *map(ARABIC.get, rest, rest)]))


@dataclass(frozen=True)
class Vocabulary:
    """Numbers the terms, in the order of their identities, and finds them.

    A term is `named` if a field's ontology or glossary has it. It is `firm` if that name is more than a common word, or
    if the text abbreviates it. The rest were mined, or come from a general dictionary.

    `needs` has what a term's mentions must have, of `CAPITAL` and `UNDERSCORE`. `plural_of_phrase` has the term that a
    phrase is in the plural, if that is one of those `apart`. There and in `term_of_phrase`, -1 is no term.
    """

    identities: list[str]
    phrases: PhraseIndex
    term_of_phrase: np.ndarray
    named: np.ndarray
    firm: np.ndarray
    needs: np.ndarray
    apart: list[str]
    plural_of_phrase: np.ndarray

    @classmethod
    def of(
        cls, mined: Iterable[str], abbreviated: Iterable[str], names: Names, proper: Iterable[str] = ()
    ) -> "Vocabulary":
        """All but `names` are keys. `proper` are those that a text has shown to be names, by their capitals."""
        abbreviated = list(abbreviated)
        keys = sorted({*mined, *abbreviated, *names.terms()})
        of_keys = [identity(key) for key in keys]
        numbers = {name: number for number, name in enumerate(sorted(set(of_keys)))}
        named, firm = np.zeros((2, len(numbers)), bool)
        named[[numbers[identity(key)] for key in names.field]] = True
        firm[[numbers[identity(key)] for key in (*abbreviated, *filterfalse(is_common, names.field))]] = True
        needs = np.zeros(len(numbers), np.int8)
        needs[[numbers[key] for key in names.capitalised & {*names.proper, *proper} & numbers.keys()]] = CAPITAL
        in_code = (key for key in names.field if all(name.startswith("_") for name in names.spellings[key]))
        needs[[numbers[identity(key)] for key in in_code]] = UNDERSCORE

        terms = {key: numbers[name] for key, name in zip(keys, of_keys, strict=True)}
        in_capitals = keys_in_a_sentence([name for key in names.field for name in names.spellings[key]])
        for other in (*in_capitals, *(other for key in (*names.field, *abbreviated) for other in other_keys(key))):
            terms.setdefault(other, numbers.get(identity(other), -1))
        apart = sorted(names.apart & terms.keys())
        plurals = {_singular(key): terms[key] for key in apart}
        phrases = list(dict.fromkeys([*terms, *plurals]))
        own, plural = (np.array([table.get(key, -1) for key in phrases], np.int64) for table in (terms, plurals))
        return cls(list(numbers), PhraseIndex.of(phrases), own, named, firm, needs, apart, plural)

    def __len__(self) -> int:
        return len(self.identities)

    def __getitem__(self, key: str) -> int:
        return self.numbers[identity(key)]

    def number(self, key: str) -> int | None:
        return self.numbers.get(identity(key))

    def find(self, tokens: Tokens) -> Matches:
        """Every occurrence of every term, but not inside a name of code. A match's `phrase` is the term's number."""
        found = self.phrases.find(tokens)
        terms = self.term_of_phrase[found.phrase]
        endings = {key.rpartition(" ")[2] for key in self.apart}
        rows = np.flatnonzero(self.plural_of_phrase[found.phrase] >= 0)
        rows = rows[tokens.spelled(found.last[rows], lambda form: form.lower() in endings)]
        terms[rows] = self.plural_of_phrase[found.phrase[rows]]

        joints = code_joints(tokens)
        is_kept = (terms >= 0) & ~joints[found.first] & ~joints[found.last + 1]
        needs = self.needs[terms]
        rows = np.flatnonzero(needs == CAPITAL)
        is_kept[rows] &= tokens.spelled(found.first[rows], str.istitle)
        is_kept &= (needs != UNDERSCORE) | (tokens.before[found.first] == ord("_"))
        return Matches(terms, found.first, found.last)[is_kept]

    def keys_of(self, phrases: Sequence[str]) -> list[str]:
        return term_keys(phrases, set(self.apart))

    def is_particular(self, term: int) -> bool:
        """Whether a text may have its key and yet mean another word."""
        has_a_plural = self.plural_of_phrase >= 0
        return bool(self.needs[term]) or term in self.plural_of_phrase or term in self.term_of_phrase[has_a_plural]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By identity."""
        return {name: number for number, name in enumerate(self.identities)}


def _singular(key: str) -> str:
    before, space, last = key.rpartition(" ")
    return before + space + token_key(last)


def choose(matches: Matches, firm: np.ndarray, tokens: int) -> np.ndarray:
    """The mentions, which do not overlap: the longest firm matches, and then the longest others in the rest.

    So the mined phrase `Wilson disease gene` does not hide the concept `Wilson disease`. `firm` has a flag a match.
    """
    chosen = longest(matches, firm)
    taken_before = np.concatenate([[0], np.cumsum(covering(matches, chosen, tokens) >= 0)])
    is_free = taken_before[matches.last + 1] == taken_before[matches.first]
    return chosen | longest(matches, is_free)
