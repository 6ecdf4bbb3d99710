"""An item of evidence for an answer."""

from dataclasses import dataclass

LEAST_EFFECT = 0.05  # Less than this moves a probability by under 5%, which is not worth citing.
RIVALS = "rivals"
"""The kind of reason for a fall: other answers took the probability."""


@dataclass(frozen=True)
class Reason:
    """Why a prediction rose or fell. `relation` is the kind of evidence, and `effect` what it adds, in nats.

    `word` is the strongest example, such as the term at an edge's other end, and `value` its weight or count.
    Evidence from a corpus has a `document` and a `sentence` of it, with that document's id and the sentence's `place`
    there, from 0. Evidence from a knowledge graph has a `path`. In a text with several masks, `gap` says which
    one it is about, from 0.
    """

    relation: str
    word: str
    value: float
    effect: float
    document: str | None = None
    sentence: str | None = None
    path: str | None = None
    document_id: str | None = None
    place: int | None = None
    gap: int | None = None
