"""What a workspace means by a spelling: which names to look up, which to find in text, and whose letters to read."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from lexigraph.index.names import is_common
from lexigraph.index.short_forms import commonest_first
from lexigraph.index.words.lexicon import Lexicon, Request
from lexigraph.text.keys import is_short_form
from lexigraph.text.plurals import singular
from lexigraph.text.words import fold, tidy
from lexigraph.vectors.known import Known

# A corpus that uses a short form this often shows what it means there, without spelling it out.
FEWEST_USES = 10


@dataclass(frozen=True)
class Sense:
    """All that a method may read about `word`.

    `names` are looked up in the graph, and `definitions` are read beside theirs. `mentions` are the spellings to find
    in text, and `in_definitions` searches the text of definitions for them too. `letters` is the spelling to go by.
    """

    word: str
    names: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    mentions: tuple[str, ...] = ()
    in_definitions: bool = False
    examples: tuple[str, ...] = ()
    letters: str = ""
    long_form: str = ""
    synonym: str = ""

    @property
    def hidden(self) -> str:
        """The word whose row is the answer. In training, a phrase is taught the row of its `synonym`."""
        return self.synonym or self.word


@dataclass(frozen=True)
class Claim:
    """Why a known spelling may mean something else here. One that is not `certain` is checked against the table."""

    reason: str
    certain: bool
    is_defined: bool = False  # The claim is only that a field's source defines the word.
    is_glossed: bool = False  # That source is a glossary.


class Senses:
    def __init__(self, lexicon: Lexicon, known: Known | None) -> None:
        """Without a table, a common word is taken to have a row."""
        self._lexicon = lexicon
        self._known = known
        words = lexicon.words
        graph = lexicon.graph
        self._term_of: dict[str, str] = {}
        self._variants: dict[str, list[str]] = {}
        for variant, term in sorted(zip(*graph.ends("VARIANT_OF"), strict=True), key=lambda pair: words[pair[0]]):
            self._term_of[words[variant]] = words[term]
            self._variants.setdefault(words[term], []).append(words[variant])

        self._long_form = {short: long for short, long, _ in reversed(commonest_first(graph.keyed("ABBREVIATES")))}
        self._short_forms: dict[str, list[str]] = {}
        for short, long in sorted(self._long_form.items()):
            self._short_forms.setdefault(long, []).append(short)

        self._terms_by_fold: dict[str, list[str]] = {}
        for spelling in sorted({*self._term_of, *self._variants, *self._long_form, *self._short_forms}):
            self._terms_by_fold.setdefault(fold(spelling), []).append(spelling)

    def of(self, request: Request) -> Sense:
        word = tidy(request.word)
        # Letters lead to the table's sense of a spelling, which is the one that a claim sets aside.
        claim = self.claim(request) if self._known and self._has_row(word) else None
        letters = "" if claim and (request.in_the_field or not claim.is_defined) else self.spelled_out(word)
        if request.definition:
            return Sense(request.word, definitions=(request.definition,), examples=request.examples, letters=letters)

        term = self._term(word)
        spellings = (word, term, *self._variants.get(term, ()))
        sense = Sense(word, mentions=spellings, examples=request.examples, letters=letters)
        if preferred := self._lexicon.definitions_from(word, self._lexicon.preferred):
            return replace(sense, definitions=tuple(preferred))
        if request.in_the_field:
            names = () if self._lexicon.definitions_from(word, self._others) else _distinct(spellings)
            return replace(sense, names=names, definitions=() if names else tuple(self._field_definitions(word)[1]))
        if long := self._long_form.get(term):
            # A dictionary or an ontology has other meanings for the same letters, so only a glossary is asked.
            glossed = self._lexicon.definitions_from(word, self._lexicon.glossaries)
            long_spellings = (long, *self._variants.get(long, ()))
            sense = replace(sense, names=_distinct(long_spellings), definitions=tuple(glossed), letters=long)
            sense = replace(sense, mentions=(*spellings, *long_spellings), long_form=long)
        elif self._is_symbol_of_the_field(word):
            return sense
        else:
            sense = replace(sense, names=_distinct(spellings), mentions=(*spellings, *self._short_forms.get(term, ())))
        if sense.definitions or any(self._lexicon.describes(name) for name in sense.names):
            return sense
        meant = sense.long_form or word
        names = _distinct((*sense.names, *self._lexicon.respellings(meant), _singular(meant)))
        return replace(sense, names=names, in_definitions=not sense.long_form)

    def claim(self, request: Request) -> Claim | None:
        """What would set the word's row aside, if it has one."""
        lexicon = self._lexicon
        if request.definition:
            return Claim("it has the definition that you gave", certain=True)
        word = tidy(request.word)
        for source in lexicon.preferred:
            if lexicon.definitions_from(word, [source]):
                return Claim(f"`{source}` defines it", certain=True)
        if not is_short_form(word):
            defining, _ = self._field_definitions(word)
            if not defining:
                return None
            is_glossed = defining in lexicon.glossaries
            return Claim(f"`{defining}` defines it", certain=False, is_defined=True, is_glossed=is_glossed)
        if long := self._long_form.get(self._term(word)):
            return Claim(f"it stands for `{long}`", certain=False)
        if self._is_symbol_of_the_field(word):
            return Claim("the corpus uses it in another sense", certain=False)
        sources = lexicon.sources_describing(word)
        if self._known and word in self._known.table.index.exact:  # A dictionary has a meaning for nearly any capitals.
            sources = [source for source in sources if source not in self._others]
        return Claim(f"it is a short form that `{sources[0]}` describes", certain=False) if sources else None

    def _field_definitions(self, word: str) -> tuple[str | None, list[str]]:
        """The first of the field's sources that defines a word or its term, and what that says."""
        for spelling in dict.fromkeys((word, self._term_of.get(word, word))):
            for source in self._lexicon.field_sources:
                if found := self._lexicon.definitions_from(spelling, [source]):
                    return source, found
        return None, []

    @cached_property
    def _others(self) -> set[str]:
        """The sources that are not the field's."""
        return set(self._lexicon.definition_sources) - set(self._lexicon.field_sources)

    def spelled_out(self, phrase: str, kept: Collection[str] = ()) -> str:
        """A phrase with the long forms of its short forms, since the table's `dm` says nothing about `DM patients`."""
        words = phrase.split(" ")
        if len(words) == 1:
            return phrase
        return " ".join(
            self._long_form.get(word, word) if is_short_form(word) and word not in kept else word for word in words
        )

    def _is_symbol_of_the_field(self, word: str) -> bool:
        """Whether the corpus often uses a short form that only dictionaries describe. To them, ATM is a machine."""
        lexicon = self._lexicon
        if not is_short_form(word) or lexicon.search.count(word) < FEWEST_USES:
            return False
        is_roman_numeral = set(word) <= set("IVX")
        return not is_roman_numeral and set(lexicon.sources_describing(word)) <= set(lexicon.dictionaries)

    def _term(self, word: str) -> str:
        """The corpus's term that a word spells, or the word. `fap` is `FAP` only if it means nothing by itself."""
        candidates = self._terms_by_fold.get(fold(word), [])
        if word not in candidates and candidates:
            alike = [spelling for spelling in candidates if is_short_form(spelling) == is_short_form(word)]
            if alike or not self._has_row(word):
                word = (alike or candidates)[0]
        return self._term_of.get(word, word)

    def _has_row(self, word: str) -> bool:
        return self._known.row(word) >= 0 if self._known else is_common(word)


def _distinct(spellings: tuple[str, ...]) -> tuple[str, ...]:
    """The first of each folded spelling, since a look-up finds the others."""
    first: dict[str, str] = {}
    for spelling in spellings:
        first.setdefault(fold(spelling), spelling)
    return tuple(first.values())


def _singular(phrase: str) -> str:
    start, space, last = fold(phrase).rpartition(" ")
    return start + space + singular(last) if last.isascii() and last.isalpha() and not phrase.isupper() else phrase
