"""What a reader read, kept and skipped."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lexigraph.core.advice import Message, Setting
from lexigraph.core.errors import InputError
from lexigraph.ingest.files import File, empty

log = logging.getLogger(__name__)

# What a dry run shows: enough to see that the right columns were read.
_SAMPLE_ROWS = 5
_SAMPLE_CHARACTERS = 200
# What a report shows on one line.
_FIRST_ROW_CHARACTERS = 60
_COLUMNS_A_ROLE = 12
_COLUMNS_SEEN = 100


@dataclass
class Tally:
    """An entry is a row, a definition, a statement, a document or a vector. `skipped` counts them by reason.

    `columns` has the columns or fields that were read in each role. `first_row` is a table's first row, if it was
    taken as data only because it has no known column names.
    """

    formats: dict[str, None] = field(default_factory=dict)
    kept: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    sample: list[dict[str, str]] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    seen_columns: dict[str, None] = field(default_factory=dict)
    first_row: str | None = None
    skipped_files: dict[str, list[str]] = field(default_factory=dict)
    layouts: Counter[str] = field(default_factory=Counter)  # Text files that were read as `lines` or as `prose`.
    faults: list[InputError] = field(default_factory=list)  # Of the files that were passed over.

    def reading(self, name: str) -> None:
        self.formats[name] = None

    def skip_file(self, reason: str, name: str, count: int = 1) -> None:
        """Skip a file, or `count` of its entries, and name it in the report."""
        self.skip(reason, count)
        if count:
            self.skipped_files.setdefault(reason, []).append(name)

    def keep(self, **shown: str) -> None:
        self.kept += 1
        if shown and len(self.sample) < _SAMPLE_ROWS:
            self.sample.append({name: _shortened(text) for name, text in shown.items()})

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count

    def use_columns(self, **labels: str) -> None:
        """Record the column or field of each role, as in `text="abstract"`. Files of one source may differ."""
        for role, label in labels.items():
            used = self.columns.setdefault(role, [])
            if label not in used and len(used) < _COLUMNS_A_ROLE:
                used.append(label)

    def see_columns(self, labels: Iterable[str]) -> None:
        """The report names those that have no role. Records may have ever new fields, so only the first count."""
        if len(self.seen_columns) < _COLUMNS_SEEN:
            self.seen_columns.update(dict.fromkeys(labels))

    def pass_over(self, name: str, error: InputError) -> None:
        """Skip one of several files, which cannot be read."""
        log.warning(Message(*error.message.parts, " It was skipped."))
        self.skip_file("unreadable file", name)
        self.faults.append(error)

    def took_as_data(self, first_row: list[str]) -> None:
        if self.first_row is None:
            self.first_row = _shortened(", ".join(first_row), _FIRST_ROW_CHARACTERS)

    def details(self) -> dict[str, Any]:
        counts = {"read": self.kept + self.skipped.total(), "kept": self.kept, "skipped": dict(self.skipped)}
        details = {"format": " and ".join(self.formats), **counts, "sample": self.sample}
        if self.layouts:
            details["layouts"] = dict(self.layouts)
        if self.skipped_files:
            details["skipped_files"] = self.skipped_files
        if self.columns:
            details["columns"] = {role: ", ".join(labels) for role, labels in self.columns.items()}
        if unused := [name for name in self.seen_columns if not any(name in own for own in self.columns.values())]:
            details["unused_columns"] = unused
        if self.first_row is not None:
            details["first_row_as_data"] = self.first_row
        return details

    def nothing(self, path: File, what: str) -> InputError:
        """The error for a source of which nothing was kept."""
        if self.faults:
            return self.faults[0]
        if not self.skipped:
            return empty(path, what)
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.skipped.most_common(4))
        problem = f"`{path}` gives no {what}: all was skipped ({reasons}). "
        if "language" in reasons:
            return InputError(problem, "Choose one with ", Setting("language"), ".")
        return InputError(problem, "Check that it is the right file.")


def _shortened(text: str, most: int = _SAMPLE_CHARACTERS) -> str:
    return text if len(text) <= most else text[:most] + "…"
