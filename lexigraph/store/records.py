"""What the catalog records."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

FORMAT_VERSION = 3


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@dataclass(frozen=True)
class Source:
    """One named ingest. `counts` is what it added, and `fingerprint` changes when its content does."""

    name: str
    kind: str
    origin: str
    counts: dict[str, int]
    details: dict[str, Any] = field(default_factory=dict)
    fingerprint: str = ""
    created: str = field(default_factory=now)


@dataclass(frozen=True)
class Run:
    """One training run. `sources` maps each source that it used to its fingerprint at the time.

    `edits` is how many Cypher writes the graph had seen. `metrics` has a row for the model and for each baseline.
    """

    name: str
    kind: str
    settings: dict[str, Any]
    sources: dict[str, str]
    edits: int
    metrics: dict[str, dict[str, Any]]
    losses: list[float]
    details: dict[str, Any]
    created: str = field(default_factory=now)


@dataclass(frozen=True)
class Example:
    """A sentence of a corpus."""

    text: str
    source: str


@dataclass(frozen=True)
class Load:
    """A write in progress. Until it is committed its own data is hidden; after that, the source that it replaces."""

    number: int
    replaces: str | None = None
    committed: bool = False


@dataclass(frozen=True)
class State:
    """`generation` is the last committed load. `revision` rises whenever what a reader should see may change."""

    revision: int
    generation: int
    edits: int
    pending: Load | None
