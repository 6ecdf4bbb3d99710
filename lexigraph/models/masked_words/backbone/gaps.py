"""One gap in a text, as the user wrote it."""

from dataclasses import dataclass

from lexigraph.text.pieces import MASK


@dataclass(frozen=True)
class Gap:
    """The text on each side of a mask. Either side may hold further masks."""

    before: str
    after: str

    @classmethod
    def first_in(cls, text: str) -> "Gap":
        before, after = MASK.split(text, maxsplit=1)
        return cls(before, after)

    @classmethod
    def at(cls, text: str, start: int, end: int, before: str = "", after: str = "") -> "Gap":
        """The gap that a span of `text` leaves. `before` and `after` are the rest of its document."""
        return cls(without_masks(before + text[:start]), without_masks(text[end:] + after))

    def filled(self, word: str) -> str:
        return self.before + word + self.after


def without_masks(text: str) -> str:
    """A blank that a document or an answer happens to have is not a mask."""
    return MASK.sub("…", text)
