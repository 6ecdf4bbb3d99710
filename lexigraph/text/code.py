"""What a text has besides prose: addresses, paths and the names of code."""

import re

import numpy as np

from lexigraph.text.tokens import Tokens
from lexigraph.text.words import STOP_WORDS

_ADDRESS = re.compile(
    r"""(?<![\w/.@+~-])(?:
        (?:[a-z][a-z+]{1,12}://|www\.)[^\s<>"]*[^\s<>".,;:!?)\]']
      | [\w.+-]++@[\w-]++(?:\.[\w-]++)++
      | (?:~|\.{1,2})?/[\w.-]++/[\w./-]*[\w/]  # /etc/hosts
      | (?:[\w.-]++/)++[\w-]++\.[a-z]{1,4}\b(?:/[^\s<>"]*\w)?  # src/main.c
      | [\w-]++(?:\.[\w-]++)*?\.(?:com|org|net|edu|gov|io)/[^\s<>"]*\w
      | [A-Z]:\\[^\s<>"]*\w
    )""",
    re.VERBOSE,
)
_SIGNS = ("/", "@", "www.", ":\\")


def without_addresses(texts: list[str]) -> list[str]:
    """Each URL, e-mail address and path becomes one sign, and spaces. So every word keeps its place."""
    return [_ADDRESS.sub(_blank, text) if any(map(text.__contains__, _SIGNS)) else text for text in texts]


def _blank(address: re.Match[str]) -> str:
    return "§".ljust(len(address[0]))


def _may_be_code(word: str) -> bool:
    """After a full stop, `The` begins a sentence that lacks its space."""
    return word[0].isalpha() and not (word.istitle() and word.lower() in STOP_WORDS)


def code_joints(tokens: Tokens) -> np.ndarray:
    """Which tokens go on with the one before in a name such as `pg_dump` or `os.path`. One more entry ends it."""
    gap = tokens.start[1:] - tokens.end[:-1]
    in_one_text = tokens.text[1:] == tokens.text[:-1]
    is_word = np.fromiter((form[0].isalnum() for form in tokens.forms), bool, len(tokens.forms))[tokens.form]
    joints = np.zeros(len(tokens) + 1, bool)
    joints[1:-1] = in_one_text & (gap == 1) & (tokens.before[1:] == ord("_")) & is_word[:-1] & is_word[1:]
    after_a_point = 2 + np.flatnonzero((tokens.before[2:] == ord(".")) & (gap[:-1] == 0) & in_one_text[:-1])
    after_a_point = after_a_point[tokens.spelled(after_a_point, _may_be_code) & is_word[after_a_point - 2]]
    joints[after_a_point] = joints[after_a_point - 1] = True
    return joints
