"""Text that a folder has twice, in two formats: `train.pubtator` and `train.txt`, or `report.docx` and `report.pdf`."""

import re

from lexigraph.ingest.corpus.documents import Document

# Two formats of one text differ a little, in headings, captions and where sentences were found to end.
_SHARE_OF_A_COPY = 0.9
_CLAUSE_END = re.compile(r"[.!?,;:。，]")
_NOT_LETTERS = re.compile(r"[\W_]+")


class SeenText:
    """The clauses of some documents, as hashes."""

    def __init__(self) -> None:
        self._clauses: set[int] = set()

    def add(self, document: Document) -> None:
        self._clauses.update(map(hash, _clauses(document)))

    def update(self, other: "SeenText") -> None:
        self._clauses |= other._clauses

    def covers(self, document: Document) -> bool:
        clauses = _clauses(document)
        seen = sum(len(clause) for clause in clauses if hash(clause) in self._clauses)
        return seen > _SHARE_OF_A_COPY * sum(map(len, clauses))


def _clauses(document: Document) -> list[str]:
    """Cut only at punctuation, since one format may keep a title apart and another run it into the text."""
    parts = _CLAUSE_END.split(" ".join(document.sentences).lower())
    return [_NOT_LETTERS.sub("", part) for part in parts]
