"""A word or an id that is too long to be a key, and the line that it came from."""

import json
from contextlib import suppress

from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, files_in, lines

LONGEST_KEY = 1_000
"""Neo4j cannot index a key of more than about 8 kB, and both engines must take the same sources."""
_SHOWN = 40


class TooLong(InputError):
    def __init__(self, text: str, place: str = "") -> None:
        super().__init__(
            f"{place}`{text[:_SHOWN]}...` has {len(text)} characters, and a word or concept may have {LONGEST_KEY}. "
            "Check that the columns are the right way round."
        )
        self.text = text

    def at(self, path: File, line: int) -> "TooLong":
        return TooLong(self.text, f"`{path}`, line {line}: ")

    def found_in(self, path: File) -> "TooLong":
        """Most readers know a name only once they have read all, so its line is searched for afterwards."""
        start = _squeezed(self.text)[: LONGEST_KEY // 2]
        spellings = (start, json.dumps(start)[1:-1])
        for file in files_in(path) if path.is_dir() else [path]:
            with suppress(InputError):  # It is not text.
                for number, line in lines(file):
                    if len(line) > LONGEST_KEY and any(spelling in _squeezed(line) for spelling in spellings):
                        return self.at(file, number)
        return TooLong(self.text, f"`{path}`: ")


def _squeezed(text: str) -> str:
    return "".join(text.replace("_", " ").split())
