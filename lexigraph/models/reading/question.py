"""A gap or a question, as the networks are asked it."""

import re
from dataclasses import dataclass
from math import log

from lexigraph.models.reading.words import Words
from lexigraph.text.pieces import MASK

LONGEST = 400
"""Characters. The reader was trained on questions of a line or two."""
USUAL_WORDS = 10
FEWEST_WORDS = 3  # A sentence with fewer, such as "It is [MASK].", is read with the one before it.

_SENTENCE_END = re.compile(r"(?<=[.?!。])\s+(?=[^a-z])|\n+")
_ASKS = re.compile(r"[?？]|\b(?:what|which|who|whom|whose|where|when|why|how)\b", re.IGNORECASE)
_NAMING = re.compile(r"\b(?:stands? for|short|abbreviat|acronym|mean|known as|call|name|synonym|expan|^what is)", re.I)
_DENIES = re.compile(r"\b(?:is|are|was|were|do|does|did|can|has|have) ?(?:not|n['’]t)\b|\bnever\b", re.IGNORECASE)
_ASKED_NOUN = re.compile(r"\b(?:which|what)\s+(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Question:
    """`text` is what the networks read. `before` and `after` would stand beside the answer, as far as that is known."""

    text: str
    before: Words
    after: Words
    has_gap: bool

    @classmethod
    def of(cls, text: str) -> "Question":
        """From a text with one mask or none. A mask that follows a question stands for its answer."""
        before, *rest = MASK.split(text, maxsplit=1)
        if not rest or is_a_question(text):
            asked = _ending(before.strip(), "")
            noun = _ASKED_NOUN.search(asked)
            return cls(asked, Words(""), Words(noun[1] if noun else ""), has_gap=False)
        after = _SENTENCE_END.split(rest[0])[0][: LONGEST // 2]
        before = _ending(before + "X", after)[:-1]
        asked = f"{before}{'what' if before.strip() else 'What'}{after}".rstrip(" .!?")
        return cls(asked + "?", Words(before), Words(after), has_gap=True)

    @property
    def asks_for_a_name(self) -> bool:
        """Whether its answer may be another name of the thing that it names."""
        return self.before.keys[-1:] == ["("] or self.after.keys[:1] == ["("] or bool(_NAMING.search(self.text))

    @property
    def is_a_denial(self) -> bool:
        """A graph's facts say what is so, and never what is not."""
        return bool(_DENIES.search(self.text))

    @property
    def length(self) -> float:
        """The log of how many times longer it is than a usual question. Running text mostly says something new."""
        return max(log(len(self.text.split()) / USUAL_WORDS), 0) if self.has_gap else 0


def is_a_question(text: str) -> bool:
    """Whether a text asks in words. It has no gap inside it, and is no sentence that has lost its mask."""
    before, *rest = MASK.split(text)
    if rest:
        return len(rest) == 1 and before.rstrip().endswith("?") and not rest[0].strip(" .\n")
    return bool(_ASKS.search(text))


def _ending(text: str, following: str) -> str:
    """A text's last sentence, so that a long text does not swamp it."""
    *earlier, last = _SENTENCE_END.split(text)
    if earlier and sum(map(bool, Words(last + following).stems)) < FEWEST_WORDS:
        last = f"{earlier[-1]} {last}"
    return last[-LONGEST:]
