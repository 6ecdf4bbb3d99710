"""`check`: is every stored file whole?"""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lexigraph.core.advice import Action, Message
from lexigraph.core.disk import writing_to
from lexigraph.store import reserve
from lexigraph.store.embedded.room import is_stranded
from lexigraph.store.integrity import damage
from lexigraph.store.integrity.checksums import RECORD, Fault, Record, files_in, folder_faults
from lexigraph.store.integrity.damage import Damage, Damaged
from lexigraph.store.integrity.opening import why_unreadable
from lexigraph.store.lock import write_lock
from lexigraph.store.storage import FILE_KINDS, GRAPH, Snapshot, Storage

TRAINING_RECORD = "training.json"
INGEST_RECORD = "ingest.json"
LOOK_UP_RECORD = "look-up.json"


@dataclass(frozen=True)
class Checked:
    """`files` and `bytes` are what the workspace's folder holds."""

    files: int
    bytes: int
    damaged: list[Damage]

    @property
    def ok(self) -> bool:
        return not self.damaged


def check(storage: Storage) -> Checked:
    try:
        found = storage.read(Snapshot.all_damage)
    except Damaged as error:
        found = [error.damage, *_without_the_catalog(storage.path)]
    found += [damage.dispensable(fault, part) for fault, part, _ in _dispensable(storage.path)]
    for graph in filter(is_stranded, storage.path.glob(f"{GRAPH}/*.lbug")):
        if graph.exists():
            repair = Message("Free room for it on the workspace's disk. The next command then brings it back.")
            found.append(Damage(str(graph), "the graph", f"is only a link to `{graph.readlink()}`", repair))
    sizes = _sizes(storage.path)
    return Checked(len(sizes), sum(sizes), found)


def _without_the_catalog(workspace: Path) -> list[Damage]:
    """Folders are still compared with their records, though nothing says whose they are."""
    folders = [folder for kind in FILE_KINDS for folder in sorted(workspace.glob(f"{kind}/*/"))]
    faults = [fault for folder in folders for fault in folder_faults(folder, thorough=True)]
    repair = Message("Repair the other damage first, and then see what it belongs to with ", Action("check"), ".")
    return [Damage(str(fault.path), "a source or run", fault.problem, repair) for fault in faults]


def _dispensable(workspace: Path) -> Iterator[tuple[Fault, str, Path]]:
    """Damage to files that a workspace can do without: the fault, what the file is, and the path to delete."""
    for folder in workspace.glob("cache/[0-9]*/"):
        for fault in folder_faults(folder, thorough=True):
            if folder.exists():  # A writer may have replaced it meanwhile.
                yield fault, "the cached index", workspace / "cache"
    for folder in workspace.glob("checkpoints/*/"):
        for path in files_in(folder):
            if (problem := why_unreadable(path)) and path.exists():
                yield Fault(path, problem), "a checkpoint of unfinished training", folder
    for kind in (GRAPH, "cache", *FILE_KINDS):
        for path in [*workspace.glob(f"{kind}/[0-9]*/{RECORD}"), *workspace.glob(f"{kind}/*.{RECORD}")]:
            if Record(path).is_damaged:
                yield Fault(path, "cannot be read"), "a record of checksums", path
    for name in (TRAINING_RECORD, INGEST_RECORD, LOOK_UP_RECORD):
        job = workspace / name
        if job.exists() and (problem := why_unreadable(job)):
            yield Fault(job, problem), "the record of a background job", job
    for fault in reserve.faults(workspace):
        yield fault, "the room that is kept for a full disk", fault.path


def clear_dispensable(storage: Storage) -> bool:
    """Delete the damaged files that the workspace can do without, and say whether there were any."""
    with writing_to(storage.path), write_lock(storage.path, "repair", storage.wait):
        paths = {path for _, _, path in _dispensable(storage.path)}
        for path in paths:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
    if paths:
        with storage.writing("repair"):  # Any write makes the reserve again.
            pass
    return bool(paths)


def _sizes(workspace: Path) -> list[int]:
    sizes = []
    for path in workspace.rglob("*"):
        try:
            if path.is_file():
                sizes.append(path.stat().st_size)
        except FileNotFoundError:  # A writer has just deleted it.
            continue
    return sizes
