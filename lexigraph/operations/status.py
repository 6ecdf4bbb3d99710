"""What a workspace holds."""

from collections.abc import Collection
from dataclasses import dataclass, field

from lexigraph.core.schema import EDGES, NODES, Role
from lexigraph.operations import overlaps
from lexigraph.operations.kinds import MODEL_KINDS
from lexigraph.store.records import FORMAT_VERSION, Run, Source
from lexigraph.store.storage import Snapshot, Storage

FEWEST_TO_LEARN_FROM = 100


@dataclass(frozen=True)
class Status:
    """`engine` is None until the workspace exists. `stale` says why a run needs training, or a source updating."""

    path: str
    engine: str | None = None
    format: int = 1
    nodes: dict[str, int] = field(default_factory=dict)
    edges: dict[str, int] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    stale: dict[str, str] = field(default_factory=dict)


def status(storage: Storage) -> Status:
    def read(now: Snapshot) -> Status:
        sources = now.catalog.sources()
        runs = now.catalog.runs()
        stale = {name: why for name, run in runs.items() if (why := why_stale(run, sources, now.state.edits))}
        stale |= stale_sources(sources)
        return Status(
            str(storage.path),
            storage.engine.name,
            FORMAT_VERSION,
            nodes={label: now.graph.count(node) for label, node in NODES.items()},
            edges={name: now.graph.count(edge) for name, edge in EDGES.items()},
            sources=list(sources.values()),
            runs=list(runs.values()),
            stale=stale,
        )

    return storage.read(read) if storage.exists else Status(str(storage.path), format=FORMAT_VERSION)


def stale_sources(sources: dict[str, Source]) -> dict[str, str]:
    """The sources that need linking or counting, and why."""
    stale = {}
    for source in sources.values():
        if source.kind == "link" and overlaps.is_stale(source, sources):
            stale[source.name] = "the definitions changed since they were linked"
        elif source.kind == "corpus" and (why := why_unlinked(source, sources) or why_uncounted(source)):
            stale[source.name] = why
    return stale


def name_sources(sources: dict[str, Source]) -> dict[str, str]:
    """The fingerprints of the sources that name concepts or define words."""
    return {
        name: source.fingerprint for name, source in sources.items() if {"NAMES", "DEFINED_AS"} & set(source.counts)
    }


def why_unlinked(corpus: Source, sources: dict[str, Source]) -> str:
    """Why a corpus's terms must be derived again, or nothing."""
    changed = {name for name, _ in corpus.details["matched_with"].items() ^ name_sources(sources).items()}
    if not changed:
        return ""
    return f"{', '.join(f'`{name}`' for name in sorted(changed))} changed since its terms were matched"


def why_uncounted(corpus: Source) -> str:
    if "uncounted" not in corpus.details:
        return ""
    return "its statistics of word pieces are from before its last change, though answers read the new text"


def evidence_for(kind: str, trained_on: Collection[str], sources: dict[str, Source]) -> dict[str, int]:
    """How much there is of each kind of evidence that a kind of model learns to weigh, by its plain name."""
    model = MODEL_KINDS[kind]
    corpora = [source for source in sources.values() if source.name in trained_on or model.trains_on != "corpus"]
    amounts = (
        {"sentences": sum(source.counts.get("train sentences", 0) for source in corpora)} if model.trains_on else {}
    )
    for edge in map(EDGES.__getitem__, model.live_edges):
        if edge.role in (Role.MEANING, Role.LIKENESS):
            amounts[f"{edge.label}s"] = sum(source.counts.get(edge.name, 0) for source in sources.values())
    return amounts


def why_stale(run: Run, sources: dict[str, Source], edits: int) -> str:
    """Why training a run again would matter, or nothing.

    Our own models learn how to weigh evidence, and read the evidence itself when they answer. So only much more of it
    makes them stale. Any other model has its sources in its weights.
    """
    learned_from = run.details.get("learned_from")
    fixed = run.sources
    if learned_from is not None:
        fixed = {name: fingerprint for name, fingerprint in fixed.items() if name == run.settings.get("vectors")}
    reasons = [
        f"`{name}` {'changed' if name in sources else 'was removed'}"
        for name, fingerprint in fixed.items()
        if name not in sources or sources[name].fingerprint != fingerprint
    ]
    if learned_from is None:
        return ", ".join([*reasons, *(["the graph was edited"] if edits != run.edits else [])])
    for what, amount in evidence_for(run.kind, run.sources, sources).items():
        if amount > 2 * learned_from.get(what, 0) + FEWEST_TO_LEARN_FROM:
            reasons.append(f"the {what} grew from {learned_from.get(what, 0):,} to {amount:,}")
    return ", ".join(reasons)
