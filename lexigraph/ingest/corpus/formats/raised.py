"""Raised and lowered text, written so that it keeps its meaning in plain text: 10⁶ never becomes 106.

A reader puts `RAISED` or `LOWERED` before such text and `LEVEL` after it, and then calls `as_plain_text`.
"""

import re

RAISED = "\ufdd0"  # Unicode keeps these three for a program's own use.
LOWERED = "\ufdd1"
LEVEL = "\ufdd2"
TAGS = {"sup": RAISED, "sub": LOWERED}

_SHIFTED = re.compile(f"([{RAISED}{LOWERED}])([^{RAISED}{LOWERED}{LEVEL}]*){LEVEL}")
_MARKS = re.compile(f"[{RAISED}{LOWERED}{LEVEL}]")
_SUPERSCRIPTS = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
_DEEPEST = 3  # An exponent of an exponent of an exponent.


def as_plain_text(text: str) -> str:
    text = text.replace(LEVEL + RAISED, "") if LOWERED not in text else text  # Word cuts an exponent into runs.
    for _ in range(_DEEPEST):
        text = _SHIFTED.sub(_written, text)
    return _MARKS.sub("", text)


def _written(shifted: re.Match[str]) -> str:
    inner = shifted[2]
    before = shifted.string[shifted.start() - 1 : shifted.start()]
    after = shifted.string[shifted.end() : shifted.end() + 1]
    if shifted[1] == LOWERED:  # CO2 is clear as it is, but log28 is not.
        return inner.translate(_SUBSCRIPTS) if before.isdigit() or after.isdigit() else inner
    text = inner.strip()
    if text.lower() in _ORDINAL_ENDINGS or not any(map(str.isalnum, text)):  # As in 1st, Ca+ and Java®.
        return inner
    if set(text) <= _SUPERSCRIPTS.keys():
        return "".join(_SUPERSCRIPTS.get(character, character) for character in inner)
    if not before.isalnum() and before != ")":
        return inner
    return inner.replace(text, f"^{text}" if text.isalnum() else f"^({text})")
