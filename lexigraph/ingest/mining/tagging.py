"""The class of each token in its sentence: its spelling's usual class, corrected by its neighbours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lexigraph.text.code import code_joints
from lexigraph.text.plurals import singular
from lexigraph.text.tokens import Tokens
from lexigraph.text.word_classes import WordClass, word_class
from lexigraph.text.words import STOP_WORDS

LEAST_GRAMMAR = 0.15
"""Running text has at least this share of stop words. About 0.4 is usual."""

_HYPHENS = [ord(hyphen) for hyphen in "-\u2010\u2011"]
_LATIN_AFTER_IN = frozenset(("vitro", "vivo", "situ", "silico", "utero"))
_BEFORE_LABELS = frozenset(("type", "class", "vitamin"))


@dataclass(frozen=True)
class Tagged:
    """The arrays have an entry for each token."""

    classes: np.ndarray
    continues: np.ndarray  # Whether it can be in one phrase with the token before it.
    hyphenated: np.ndarray  # Whether a hyphen, or a joint of code, ties it to the token before it.
    capitalised: np.ndarray
    plural: np.ndarray
    in_prose: np.ndarray  # Whether its sentence is running text, not a heading, a reference, a table or a formula.


def among(classes: np.ndarray, *wanted: WordClass) -> np.ndarray:
    is_wanted = np.zeros(len(WordClass) + 1, bool)
    is_wanted[list(wanted)] = True
    return is_wanted[classes]


def of_previous(values: np.ndarray) -> np.ndarray:
    return np.roll(values, 1)


def of_next(values: np.ndarray) -> np.ndarray:
    return np.roll(values, -1)


def neighbours(classes: np.ndarray, continues: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class before each token and the class after it. The edge of a sentence counts as a mark."""
    mark = np.int8(WordClass.MARK)
    return np.where(continues, of_previous(classes), mark), np.where(of_next(continues), of_next(classes), mark)


def tag(texts: Sequence[str], tokens: Tokens) -> Tagged:
    def spelled(test: Callable[[str], bool]) -> np.ndarray:
        return np.fromiter(map(test, tokens.forms), bool, len(tokens.forms))[tokens.form]

    usual = np.fromiter(map(word_class, tokens.forms), np.int8, len(tokens.forms))[tokens.form]
    capitalised = spelled(lambda form: form[0].isupper())
    # `Huntington's disease` is a term, and `the horse's back` is not.
    is_owner = spelled(lambda form: form.endswith(("'s", "’s"))) & ~capitalised
    continues = (np.diff(tokens.text, prepend=-1) == 0) & ~of_previous(is_owner)
    is_word = usual != WordClass.MARK
    hyphenated = continues & is_word & of_previous(is_word) & _follow_hyphens(texts, tokens)
    joints = code_joints(tokens)
    in_code = joints[:-1] | joints[1:]
    continues &= joints[:-1] | ~(
        in_code | of_previous(in_code | (tokens.before == ord("/")))
    )  # `pg_dump` stands alone.
    hyphenated |= joints[:-1]
    plural = spelled(lambda form: form.islower() and singular(form) != form)
    is_grammar = spelled(lambda form: len(form) > 1 and form.lower() in STOP_WORDS)
    in_prose = (np.bincount(tokens.text, is_grammar) >= LEAST_GRAMMAR * np.bincount(tokens.text))[tokens.text]
    classes = _in_context(Tagged(usual, continues, hyphenated, capitalised, plural, in_prose))

    is_latin = continues & spelled(_LATIN_AFTER_IN.__contains__) & of_previous(usual == WordClass.PREPOSITION)
    classes[is_latin | of_next(is_latin)] = WordClass.ADJECTIVE
    follows_kind = continues & of_previous(spelled(lambda form: form.lower() in _BEFORE_LABELS))
    is_label = (usual == WordClass.NUMBER) | (capitalised & (tokens.end - tokens.start == 1))
    classes[follows_kind & is_label] = WordClass.LABEL
    classes[in_code & is_word] = WordClass.NOUN
    classes[(tokens.before == ord("_")) & ~joints[:-1]] = WordClass.OTHER
    hyphenated |= is_latin  # `in vitro` holds together as a compound does.
    return Tagged(classes, continues, hyphenated, capitalised, plural, in_prose)


def _in_context(tagged: Tagged) -> np.ndarray:
    usual = tagged.classes
    before, after = neighbours(usual, tagged.continues)
    in_compound = tagged.hyphenated | of_next(tagged.hyphenated)
    in_name = tagged.capitalised & tagged.continues
    is_plain = ~in_compound & ~tagged.capitalised
    follows_determiner = among(before, WordClass.ARTICLE, WordClass.ADJECTIVE, WordClass.VAGUE, WordClass.OF)
    precedes_noun = among(after, WordClass.NOUN, WordClass.ADJECTIVE)
    is_verb_form = among(usual, WordClass.PARTICIPLE, WordClass.GERUND)
    classes = usual.copy()

    # we report, causes a, using the
    acts_as_verb = (before == WordClass.SUBJECT) | (after == WordClass.ARTICLE)
    classes[among(usual, WordClass.NOUN, WordClass.GERUND) & is_plain & acts_as_verb] = WordClass.VERB
    # X-linked, follow-up
    can_stand_alone = among(usual, WordClass.NOUN, WordClass.GERUND, WordClass.LABEL, WordClass.NUMBER)
    classes[in_compound & ~can_stand_alone] = WordClass.ADJECTIVE
    # the rein, half-halt
    classes[(usual == WordClass.VERB) & (follows_determiner | tagged.hyphenated | in_name)] = WordClass.NOUN
    # a dilated ventricle, the United Nations
    is_attribute = (before == WordClass.ARTICLE) | ((usual == WordClass.PARTICIPLE) & follows_determiner)
    classes[is_verb_form & precedes_noun & (is_attribute | in_name)] = WordClass.ADJECTIVE
    # New York
    classes[(usual == WordClass.VAGUE) & in_name & of_next(in_name)] = WordClass.ADJECTIVE
    # glucose-6-phosphate, but not 10-20
    classes[(usual == WordClass.NUMBER) & tagged.hyphenated & (before == WordClass.NOUN)] = WordClass.LABEL
    # n = 13
    classes[(usual == WordClass.LABEL) & is_plain] = WordClass.OTHER
    return classes


def _follow_hyphens(texts: Sequence[str], tokens: Tokens) -> np.ndarray:
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    text_starts = np.cumsum(lengths) - lengths
    character_before = codes[text_starts[tokens.text] + tokens.start - 1]
    return (tokens.start - of_previous(tokens.end) == 1) & np.isin(character_before, _HYPHENS)
