"""The answer to a live look-up, which `ingest` gets and the catalog keeps."""

from dataclasses import dataclass, field

NO_ANSWER = "the site did not answer"

LOOKED_UP = "wikimedia"
"""The source that holds what was looked up."""


@dataclass(frozen=True)
class Fetched:
    """What `site`, wikipedia or wiktionary, says about a word. `note` says why there are no definitions."""

    word: str
    site: str
    definitions: list[str] = field(default_factory=list)
    url: str | None = None
    note: str = ""

    @property
    def failed(self) -> bool:
        """Whether the site could not be asked, so that it may still have the word."""
        return self.note == NO_ANSWER
