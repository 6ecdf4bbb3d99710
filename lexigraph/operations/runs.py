"""Recording training runs and finding them again."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

from lexigraph.core.advice import Action, Setting
from lexigraph.core.errors import InputError
from lexigraph.core.warned import warnings_so_far
from lexigraph.models.report import Report
from lexigraph.operations.status import evidence_for
from lexigraph.store.records import Run, Source
from lexigraph.store.storage import Snapshot, Storage


@dataclass(frozen=True)
class Inputs:
    """What a run is trained on: its sources' fingerprints, and the graph's edit count.

    `evidence` is for a run that only learns to weigh evidence: how much of each kind it had.
    """

    sources: dict[str, str]
    edits: int
    started: float
    evidence: dict[str, int] | None = None

    @classmethod
    def of(cls, now: Snapshot, names: Iterable[str], weighing_kind: str | None = None) -> "Inputs":
        sources = now.catalog.sources()
        fingerprints = {name: sources[name].fingerprint for name in sorted(sources.keys() & names)}
        evidence = evidence_for(weighing_kind, fingerprints, sources) if weighing_kind else None
        return cls(fingerprints, now.state.edits, monotonic(), evidence)


def pick_source(now: Snapshot, kind: str, name: str | None) -> Source:
    """The named source of a kind, or the only one. The setting that names a source is called after its kind."""
    found = {source.name: source for source in now.catalog.sources().values() if source.kind == kind}
    if not found:
        raise InputError(f"The workspace has no {kind}. Add that first, with ", Action(f"ingest {kind}"), ".")
    if name is None and len(found) == 1:
        return next(iter(found.values()))
    if name not in found:
        problem = f"There is no {kind} source `{name}`" if name else f"There are several {kind} sources"
        raise InputError(f"{problem}. Give ", Setting(kind), f" one of: {', '.join(found)}.")
    return found[name]


def pick_sources(now: Snapshot, kind: str, names: str | Sequence[str] | None) -> list[Source]:
    """One source or several, as a list of names or as one text with commas between them."""
    if isinstance(names, str) or names is None:
        listed: Sequence[str | None] = [names]
    else:
        listed = names or [None]
    known = now.catalog.sources()
    split = [[name] if name is None or name in known else name.split(",") for name in listed]
    distinct = dict.fromkeys(name and name.strip() for parts in split for name in parts)
    return [pick_source(now, kind, name) for name in distinct]


def pick_run(now: Snapshot, kind: str, name: str | None, trained_on: str | None = None) -> Run:
    """The named run of a kind, or the newest. `trained_on` asks for one that used that source."""
    found = {run.name: run for run in now.catalog.runs().values() if run.kind == kind}
    if trained_on is not None:
        found = {run.name: run for run in found.values() if trained_on in run.sources}
    if not found:
        missing = f"{kind} model" + (f" for `{trained_on}`" if trained_on else "")
        raise InputError(f"The workspace has no {missing} yet. Make one with ", Action(f"train {kind}"), ".")
    if name is not None and name not in found:
        raise InputError(f"There is no {kind} run `{name}`. Give ", Setting("run"), f" one of: {', '.join(found)}.")
    newest = list(found)[-1]
    return found[name or newest]


def record(storage: Storage, kind: str, draft: Path, settings: dict[str, Any], inputs: Inputs, report: Report) -> str:
    """Move a trained model into the workspace, and return the run's name."""
    details = report.details | {"notes": report.notes, "seconds": round(monotonic() - inputs.started, 1)}
    details |= {"version": version("lexigraph"), "learned_from": inputs.evidence}
    details["warnings"] = [message.to_json() for message in warnings_so_far()]
    with storage.writing(f"train {kind}") as write:
        runs = write.before.catalog.runs()
        numbers = [int(run.name.removeprefix(f"{kind}-")) for run in runs.values() if run.kind == kind]
        names = (f"{kind}-{number}" for number in count(max(numbers, default=0) + 1))
        name = next(name for name in names if name not in write.before.catalog.sources())
        folder = write.new_folder("runs", name)
        for item in draft.iterdir():
            shutil.move(item, folder)
        run = Run(name, kind, settings, inputs.sources, inputs.edits, report.metrics, report.losses, details)
        write.changes.runs.append(run)
    return name


def report_of(run: Run) -> Report:
    details = dict(run.details)
    notes = details.pop("notes")
    details.pop("learned_from", None)
    details.pop("warnings", None)
    return Report(run.metrics, details, notes, run.losses)
