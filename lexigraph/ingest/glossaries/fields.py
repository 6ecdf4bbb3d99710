"""The columns and fields of a glossary, by their names, and the lists that their cells hold."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

from lexigraph.ingest.tables.cells import plain_cell
from lexigraph.ingest.tables.records import column_name
from lexigraph.ingest.tally import Tally
from lexigraph.text.words import tidy

# Of several that a table has, the first is used.
WORDS: tuple[str, ...] = ("word", "term", "headword", "title", "lemma", "name", "phrase", "entry", "words", "terms")
WORDS += ("preferred_term", "concept", "abbreviation", "acronym")
TEXTS: tuple[str, ...] = (
    "definition",
    "definitions",
    "glosses",
    "gloss",
    "summary",
    "meaning",
    "extract",
    "description",
    "text",
)
TEXTS += ("def", "desc", "short_description", "explanation", "expansion", "stands_for", "long_form", "full_form")
URLS = ("url", "link", "source_url")

_ROLES = {
    "synonyms": r"synonym|alias|aka|a_k_a|also_(?:known_as|called)|abbr|abbrev|abbreviation|acronym|variant|expansion"
    r"|stands_for|(?:short|long|full|other|alt|alternat(?:iv)?e)_?(?:form|name|label|term)",
    "parents": r"parent|broader|hypernym|superclass|is_?a|(?:kind|type|subclass)_of",
    "related": r"related|see_?also",
}
# As in "Synonym(s)", "parent_term", "Alias 2" and "Abbreviation or acronym".
_ENDING = r"(?:e?s|_s)?(?:_?(?:terms?|names?|concepts?|ids?|\d+))?"
_BETWEEN_ITEMS = re.compile(r"[;|\n]")
_COMMA = re.compile(r",(?!\d)|(?<!\d),")  # Not the one in 2,4-D.
_NO_VALUE = ("n/a", "none", "null", "nan")
_LONGEST_LIST = 10_000


@dataclass(frozen=True)
class Columns:
    """The names under which words and definitions are looked for."""

    words: tuple[str, ...] = WORDS
    texts: tuple[str, ...] = TEXTS

    @classmethod
    def named(cls, word: str | None, text: str | None) -> Self:
        return cls((column_name(word),) if word else WORDS, (column_name(text),) if text else TEXTS)


class Links(NamedTuple):
    """An entry's other names, and the names of the entries that it is joined to."""

    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    related: tuple[str, ...] = ()

    @classmethod
    def among(cls, fields: Mapping[str, Any], tally: Tally) -> "Links":
        """`fields` are an entry's, other than its word and definition. A value is a text or a list of texts."""
        found: dict[str, tuple[str, ...]] = {}
        for label, value in fields.items():
            if role := role_of(label):
                found[role] = (*found.get(role, ()), *items_of(value))
                tally.use_columns(**{role: label})
        return cls(**found)

    def plus(self, other: "Links") -> "Links":
        return Links(*(own + more for own, more in zip(self, other, strict=True)))


NO_LINKS = Links()


@lru_cache(maxsize=1_000)
def role_of(label: str) -> str | None:
    """Which field of `Links` a column fills, if any."""
    name = column_name(label)
    patterns = {role: f"(?:{words}){_ENDING}" for role, words in _ROLES.items()}
    return next((role for role, one in patterns.items() if re.fullmatch(f"{one}(?:_(?:or_|and_)?{one})?", name)), None)


def items_of(value: Any) -> list[str]:
    """A text is a list in brackets, or has semicolons, bars or line ends between its items, or else commas."""
    if isinstance(value, str) and value.startswith(('["', "['")) and len(value) < _LONGEST_LIST:
        with suppress(ValueError, SyntaxError, TypeError):
            value = ast.literal_eval(value)
    if isinstance(value, str):
        value = plain_cell(value)
        value = (_BETWEEN_ITEMS if _BETWEEN_ITEMS.search(value) else _COMMA).split(value)
    items = (tidy(str(item)) for item in (value if isinstance(value, list) else [value]) if isinstance(item, str | int))
    return [item for item in items if item.strip("-–—[]") and item.lower() not in _NO_VALUE]
