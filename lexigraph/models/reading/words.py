"""A text's tokens, for comparing parts of it with a question."""

from bisect import bisect_left, bisect_right

from lexigraph.index.stems import stems_of
from lexigraph.text.tokens import tokenise


class Words:
    """`spellings`, `keys` and `stems` have an entry for each token. Keys are in lower case here."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokens = tokenise([text])
        self.spellings = [tokens.forms[form] for form in tokens.form.tolist()]
        self.keys = [tokens.keys[key].lower() for key in tokens.key.tolist()]
        self.stems = stems_of(self.spellings)
        self._starts: list[int] = tokens.start.tolist()
        self._ends: list[int] = tokens.end.tolist()

    def span(self, first: int, last: int) -> str:
        """The text from one token to another."""
        return self.text[self._starts[first] : self._ends[last]]

    def within(self, start: int, end: int) -> slice:
        """The tokens that touch some characters."""
        return slice(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def stems_within(self, start: int = 0, end: int | None = None) -> set[str]:
        tokens = self.within(start, len(self.text) if end is None else end)
        return {stem for stems in self.stems[tokens] for stem in stems}
