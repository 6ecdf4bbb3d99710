"""`update`: link, count and retrain whatever is stale."""

import json
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from lexigraph.core.advice import Message
from lexigraph.core.errors import LexigraphError
from lexigraph.core.warned import collecting_warnings
from lexigraph.operations import overlaps
from lexigraph.operations.corpus.changing import recount
from lexigraph.operations.kinds import MODEL_KINDS, setting_names, trained_on
from lexigraph.operations.linking import link_if_needed
from lexigraph.operations.status import stale_sources, why_stale, why_uncounted
from lexigraph.store.records import Run
from lexigraph.store.storage import Snapshot, Storage


@dataclass(frozen=True)
class Step:
    """One part of an update. `action` is `link`, `count`, `train` or `skip`, and `name` the stale source or run.

    `result` names the new run once it is trained. `failure` says why it could not be.
    """

    action: str
    name: str
    reason: str
    result: str | None = None
    failure: Message | None = None


def update(storage: Storage, dry_run: bool) -> list[Step]:
    links = storage.read(_links)
    if dry_run:
        return links + storage.read(lambda now: _trainings(now, to_be_linked={step.name for step in links}))
    for step in links:
        if step.action == "count":
            recount(storage, step.name)
    if any(step.action == "link" for step in links):
        link_if_needed(storage, storage.read(lambda now: now.catalog.sources()))
    trainings = storage.read(lambda now: _trainings(now, to_be_linked=set()))
    return links + [_retrain(storage, step) if step.action == "train" else step for step in trainings]


def _links(now: Snapshot) -> list[Step]:
    known = now.catalog.sources()
    stale = stale_sources(known)
    return [Step("count" if why_uncounted(known[name]) else "link", name, reason) for name, reason in stale.items()]


def _trainings(now: Snapshot, to_be_linked: set[str]) -> list[Step]:
    sources = now.catalog.sources()
    link = overlaps.name_among(sources)
    steps = []
    for run in _latest_runs(now):
        reason = why_stale(run, sources, now.state.edits)
        if not reason and link in to_be_linked and link in run.sources and run.details.get("learned_from") is None:
            reason = f"linking may change `{link}`"
        if not reason:
            continue
        if removed := [name for name in trained_on(run) if name not in sources]:
            steps.append(Step("skip", run.name, f"`{removed[0]}`, which it was trained on, was removed"))
        else:
            steps.append(Step("train", run.name, reason))
    return steps


def _latest_runs(now: Snapshot) -> list[Run]:
    """Of the runs that were trained in the same way, only the newest is kept up to date."""
    latest: dict[str, Run] = {}
    for run in now.catalog.runs().values():
        if run.kind in MODEL_KINDS:
            identity = json.dumps([run.kind, trained_on(run), _settings(now, run, strict=False)], sort_keys=True)
            latest.pop(identity, None)
            latest[identity] = run
    return list(latest.values())


def _settings(now: Snapshot, run: Run, strict: bool) -> dict[str, Any]:
    """The settings that would train a run again. One that the run is too old to have takes today's default."""
    kind = MODEL_KINDS[run.kind]
    stored = {name: run.settings[name] for name in setting_names(kind.settings) if name in run.settings}
    in_its_folder = [name for name in kind.counted_settings if stored.pop(name, 0)]
    try:
        if in_its_folder:
            saved = import_module(kind.module).saved_settings(now.folder("runs", run.name))
            stored |= {name: getattr(saved, name) for name in in_its_folder}
        full = kind.settings(**stored)
    except LexigraphError:
        if strict:
            raise
        return {"run": run.name}  # It is like no other, and training it again says what is wrong.
    return {name: getattr(full, name) for name in setting_names(kind.settings)}


def _retrain(storage: Storage, step: Step) -> Step:
    """A run that fails does not keep the others from being trained."""

    def read(now: Snapshot) -> tuple[Run, dict[str, Any], list[str]]:
        runs = now.catalog.runs()
        run = runs[step.name]
        names = [name for name in runs if runs[name].kind == run.kind]
        return run, _settings(now, run, strict=True), names[names.index(run.name) + 1 :]

    try:
        run, settings, newer = storage.read(read)
        kind = MODEL_KINDS[run.kind]
        with collecting_warnings():
            name = import_module(kind.module).train(storage, run.settings.get(kind.trains_on or ""), settings)
    except LexigraphError as error:
        return replace(step, failure=error.message)
    if newer:  # The newest run is the one that answers, and an update must not hand that to another model.
        with storage.writing("update") as write:
            write.changes.newest_runs = newer
    return replace(step, result=name)
