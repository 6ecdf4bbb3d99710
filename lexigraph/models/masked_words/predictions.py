"""What `fill` returns."""

from dataclasses import dataclass, field

from lexigraph.models.masked_words.backbone.reasons import Reason

STATED = "stated"
PREDICTED = "predicted"
GUESS = "guess"


@dataclass(frozen=True)
class Prediction:
    """With several masks, `words` has one answer for each, `word` joins them, and the probabilities are of them all.

    `basis` is `stated` if a source says so, `predicted` if the sources only make it likely, and otherwise `guess`.
    `share` is how well a candidate fits, as a part of all the candidates that were given.
    `note` says if the graph does not support the answer.
    """

    word: str
    probability: float
    base_probability: float
    evidence: list[Reason] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    share: float | None = None
    note: str | None = None
    basis: str = GUESS


@dataclass(frozen=True)
class Filled:
    """`note` says if the sources were read and do not answer. `unknown` has the names that they never mention."""

    text: str
    predictions: list[Prediction]
    note: str | None = None
    unknown: list[str] = field(default_factory=list)
