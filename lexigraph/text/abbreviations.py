"""The abbreviations that a sentence defines, as "long form (SF)" or as "SF (long form)".

As in Schwartz and Hearst (2003), the short form's letters must stand in the long form in order, the first at the start
of a word. They take the shortest such phrase. Here each way to spell the short form has a cost, the cheapest wins, and
one that costs too much is a coincidence. The costs were set on half of the Ab3P records (benchmarks/abbreviations.py).
"""

import math
import re
from collections.abc import Iterator

import regex

from lexigraph.text.words import STOP_WORDS, fold

# In characters. Both bound the work for one bracket, so that the time is linear in any text.
LONGEST_IN_BRACKETS = 15
LONGEST_LONG_FORM = 150
LONGEST_IN_LOWER_CASE = 4  # Letters.

_INNER_LETTER = 0.3  # The second letter of "electroencephalogram (EEG)".
_NEXT_LETTER = 0.1  # The b of "abscisic acid (ABA)".
_NO_INITIAL = 1.0  # A word gives letters, but not its first.
_SKIPPED_WORD = 1.0
_SKIPPED_SLIGHT_WORD = 0.2  # A stop word, a number or a single letter.
_SKIPPED_LAST_WORD = 0.5  # Besides the cost of skipping it.
_COMMA = 0.5
_ALLOWED_PER_LETTER = 0.7

_BRACKET = re.compile(r"[()\[\]]")
_INTRODUCTION = re.compile(  # As in (hereinafter the "SEC").
    r"^(?:(?:here(?:in)?after|henceforth|collectively|together|each|also|or|abbreviated|abbr\.|known|called|referred to"
    r"|as|the|an?)[,:]? )+(?=[\"“'‘]?[A-Z])"
)
_REMARK = re.compile(r"[,:]\s|;")
_CLAUSE_END = re.compile(r"[;:?!=<>]\s|—|(?<=[a-z]{2})--(?=[a-z])")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*|\d+")
_SHORT_FORM = regex.compile(r"[^\W_][\w\p{N}\-‐–/.&+'’(),]*(?: [\w\-/.&+]+)?")
_REFERENCE = re.compile(r"(?i:(?:fig|figure|table|ref|eq|see|group|type|stage|grade|phase|no|vol|p|pp)s?\b\.?\s.*)")
_ROMAN_NUMERAL = re.compile(r"(?i:i{2,3}|vi{1,3}|xi{1,3})")
_ASIDE = re.compile(r"(?:^|\s)[(\[][^()\[\]]*[)\]](?:[\s,]|$)")  # A bracket that is not part of a word.
_NEVER_FIRST = ("and", "or", "of", "the", "a", "an", "as")
_QUOTES = " \"'“”‘’"


def find_abbreviations(sentence: str) -> list[tuple[str, str]]:
    """The (short form, long form) pairs, spelled as in the sentence, but on one line."""
    if "(" not in sentence and "[" not in sentence:
        return []
    sentence = " ".join(sentence.split())
    pairs = []
    for opening, closing in _brackets(sentence):
        before = _clause_before(sentence, opening)
        bracketed = _INTRODUCTION.sub("", sentence[opening + 1 : closing])
        inside, *remarks = (part.strip(_QUOTES) for part in _REMARK.split(bracketed))
        pair = _short_form_inside(before, inside) or _long_form_inside(before, inside)
        if not pair and remarks:
            pair = _both_inside(inside, remarks[0])
        if pair:
            pairs.append(pair)
    return pairs


def _brackets(sentence: str) -> Iterator[tuple[int, int]]:
    """Where each bracket opens and closes. Only the start of a long one counts."""
    open_brackets = []
    for bracket in _BRACKET.finditer(sentence):
        if bracket.group() in "([":
            open_brackets.append(bracket.start())
        elif open_brackets:
            opening = open_brackets.pop()
            yield opening, min(bracket.start(), opening + LONGEST_LONG_FORM)


def _clause_before(sentence: str, opening: int) -> str:
    """The text before a bracket, as far back as a long form could reach."""
    start = max(0, opening - LONGEST_LONG_FORM)
    text = sentence[start:opening]
    if start:
        text = text.partition(" ")[2]
    text = _CLAUSE_END.split(text)[-1]
    depth = 0
    for bracket in reversed(list(_BRACKET.finditer(text))):
        depth += 1 if bracket.group() in ")]" else -1
        if depth < 0:
            text = text[bracket.end() :]
            break
    return text.strip(_QUOTES)


def _short_form_inside(before: str, short: str) -> tuple[str, str] | None:
    if not _may_abbreviate(short):
        return None
    long = _long_form(short, before) or _reordered(short, before)
    return (short, long) if long else None


def _reordered(short: str, text: str) -> str | None:
    """The last words of `text`, if `short` is their initials in another order.

    Short forms from Latin or French are so: "myotonic dystrophy (DM)", "International System (SI)".
    """
    words = text.split()[-len(short) :]
    are_plain = all(word.isalpha() and word.lower() not in STOP_WORDS and word[1:].islower() for word in words)
    if short.isupper() and are_plain and sorted(word[0].upper() for word in words) == sorted(short):
        return " ".join(words)
    return None


def _long_form_inside(before: str, long: str) -> tuple[str, str] | None:
    short = before.rpartition(" ")[2].strip(_QUOTES)
    return _both_inside(long, short)


def _both_inside(long: str, short: str) -> tuple[str, str] | None:
    """As in "(blood-brain barrier, BBB)". The whole of `long` must be the long form."""
    has_inner_capital = short[1:] != short[1:].lower()
    if has_inner_capital and _may_abbreviate(short) and _long_form(short, long) == long:
        return short, long
    return None


def _may_abbreviate(text: str) -> bool:
    if not 2 <= len(text) <= LONGEST_IN_BRACKETS or not _SHORT_FORM.fullmatch(text):
        return False
    if _REFERENCE.fullmatch(text) or _ROMAN_NUMERAL.fullmatch(text):
        return False
    if text.islower() and (text[0].isdigit() or sum(map(str.isalpha, text)) > LONGEST_IN_LOWER_CASE):
        return False  # A measure such as "200 m", or an ordinary word.
    return text.lower() != text.upper() and text not in STOP_WORDS


def _long_form(short: str, text: str) -> str | None:
    """The end of `text` that `short` stands for."""
    letters = "".join(_WORD.findall(fold(short)))
    allowed = _ALLOWED_PER_LETTER * len(letters)
    best = None
    for start, cost in _spellings(letters, text):
        if cost < allowed:
            allowed = cost
            best = start
    if best is None:
        return None
    while best and text[best - 1] not in " /":  # The whole of "2,4,6-trinitrobenzene".
        best -= 1
    long = text[best:].lstrip(_QUOTES)
    repeats_it = short in long.split() or (short in long and " " not in long and not long.startswith(short))
    if len(long) <= len(short) + 1 or repeats_it or _ASIDE.search(long):
        return None
    return long


def _spellings(letters: str, text: str) -> Iterator[tuple[int, float]]:
    """Each place from which the rest of `text` can spell `letters`, the nearest first, with the least cost.

    A stop word comes first only among plain initials, as in "in vitro fertilisation (IVF)".
    """
    costs = {len(letters): 0.0}  # By how many letters the words further left have yet to give.
    following = len(text)
    for match in reversed(list(_WORD.finditer(text))):
        word = fold(match.group())
        gap = _COMMA if ", " in text[match.end() : following] else 0.0
        following = match.start()
        is_slight = word in STOP_WORDS or len(word) == 1 or word.isdigit()
        skipping = _SKIPPED_SLIGHT_WORD if is_slight else _SKIPPED_WORD
        new_costs: dict[int, float] = {}
        for left, cost in costs.items():
            cost += gap
            last = _SKIPPED_LAST_WORD if left == len(letters) else 0.0
            new_costs[left] = min(new_costs.get(left, math.inf), cost + skipping + last)
            for first in reversed(range(left)):
                taking = _cost_of_taking(letters[first:left], word)
                if taking == math.inf:
                    break
                if first:
                    new_costs[first] = min(new_costs.get(first, math.inf), cost + taking)
                elif word[0] == letters[0] and _may_open(match.group(), cost + taking):
                    yield match.start(), cost + taking
        costs = {left: cost for left, cost in new_costs.items() if cost < _ALLOWED_PER_LETTER * len(letters)}
        if not costs:
            return


def _may_open(word: str, cost: float) -> bool:
    return word not in _NEVER_FIRST and (word not in STOP_WORDS or cost < _INNER_LETTER)


def _cost_of_taking(letters: str, word: str) -> float:
    cost = 0.0 if word[0] == letters[0] else _NO_INITIAL
    previous = -1
    for letter in letters:
        place = word.find(letter, previous + 1)
        if place < 0:
            return math.inf
        if place:
            cost += _NEXT_LETTER if place == previous + 1 else _INNER_LETTER
        previous = place
    return cost
