"""The answer to a live look-up, which `ingest` gets and the catalog keeps."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Fetched:
    """What `site`, wikipedia or wiktionary, says about a word. `note` says why there are no definitions."""

    word: str
    site: str
    definitions: list[str] = field(default_factory=list)
    url: str | None = None
    note: str = ""
