"""Which stored documents give way to newly read ones, and which id each new one gets."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain, count
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz

from lexigraph.core.corpus import document_bounds, with_column
from lexigraph.ingest.corpus.splits import Spooled

_LONGEST_KEY = 300
_ALIKE = 60  # Of 100. Two unrelated English texts have about 45.
_CHARACTERS_COMPARED = 5_000

Row = dict[str, str]


def is_numbered(document: Row) -> bool:
    """Whether it has no name of its own, and is called after its place in its file, as in `notes.txt:12`."""
    return bool(re.fullmatch(r":\d+", document["name"].removeprefix(document["file"])))


def with_ids(new: Spooled, source: str, gone: list[Row], taken: Collection[str]) -> Spooled:
    """A document takes the id of the one among `gone` that it is a version of. Any other is called after its name.

    So an id never depends on a document's place among the others. `taken` are the ids that the corpus has.
    """
    documents = new.documents.to_pylist()
    ids: dict[int, str] = {}
    used: set[str] = set()
    likenesses: list[Callable[[Row], object]] = [
        lambda row: (row["name"], row["digest"]),
        lambda row: row["digest"] if is_numbered(row) else row["name"],
        lambda row: row["digest"],
    ]
    for turn, likeness in enumerate(likenesses):
        free: dict[object, deque[str]] = defaultdict(deque)
        for row in gone:
            if row["id"] not in used and (turn < 2 or not row["path"]):  # Its name may not have been recorded.
                free[likeness(row)].append(row["id"])
        for at, row in enumerate(documents if free else ()):
            if at not in ids and free.get(likeness(row)):
                ids[at] = free[likeness(row)].popleft()
                used.add(ids[at])
    used.update(taken)
    choices: dict[str, Iterator[str]] = {}
    for at, row in enumerate(documents):
        if at not in ids:
            key = f"{row['file']}@{row['digest'][:8]}" if is_numbered(row) else row["name"]
            first = f"{source}:{key[-_LONGEST_KEY:]}"
            own = choices.setdefault(first, chain([first], map(f"{first}#".__add__, map(str, count(2)))))
            ids[at] = next(choice for choice in own if choice not in used)
            used.add(ids[at])
    return replace(new, documents=with_column(new.documents, "id", [ids[at] for at in range(len(documents))]))


def superseded(old: Spooled, new: Spooled) -> np.ndarray:
    """Which old documents are appended again, as they were or edited. Appending deletes no other."""
    before = old.documents.to_pylist()
    after = new.documents.to_pylist()
    is_gone = np.zeros(len(before), bool)
    is_alike = _likeness(old, new)
    new_by_name = {row["name"]: at for at, row in enumerate(after) if not is_numbered(row)}
    new_lines = _lines_by_file(after)
    for at, row in enumerate(before):
        if (other := new_by_name.get(row["name"])) is not None:
            is_same_file = row["path"] is not None and row["path"] == after[other]["path"]
            is_another_file = row["name"] == row["file"] and row["path"] is not None and Path(row["path"]).exists()
            is_gone[at] = is_same_file or (not is_another_file and is_alike(at, other))
    files_by_name: dict[object, list[int]] = {(name, None): lines for (name, _), lines in new_lines.items()}
    for file, lines in _lines_by_file(before).items():
        if others := new_lines.get(file) or files_by_name.get(file):
            digests = ([before[at]["digest"] for at in lines], [after[at]["digest"] for at in others])
            steps = SequenceMatcher(None, *digests, autojunk=False).get_opcodes()
            unchanged = sum(end - start for step, start, end, _, _ in steps if step == "equal")
            # A file whose lines are mostly new is another batch under the same name.
            is_edited = 2 * unchanged >= len(lines) or (len(lines) == 1 and is_alike(lines[0], others[0]))
            for step, start, end, _, _ in steps:
                is_gone[lines[start:end]] = step == "equal" or (step == "replace" and is_edited)
    return is_gone


def _lines_by_file(documents: list[Row]) -> dict[tuple[str, str | None], list[int]]:
    found: dict[tuple[str, str | None], list[int]] = defaultdict(list)
    for at, row in enumerate(documents):
        if is_numbered(row):
            found[row["file"], row["path"]].append(at)
    return found


def _likeness(old: Spooled, new: Spooled) -> Callable[[int, int], bool]:
    def opening(corpus: Spooled, bounds: np.ndarray, at: int) -> str:
        return " ".join(corpus.sentences["text"][bounds[at] : bounds[at + 1]].to_pylist())[:_CHARACTERS_COMPARED]

    old_bounds, new_bounds = (document_bounds(corpus.sentences, len(corpus.documents)) for corpus in (old, new))
    return lambda at, other: fuzz.ratio(opening(old, old_bounds, at), opening(new, new_bounds, other)) >= _ALIKE
