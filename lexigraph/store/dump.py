"""A whole workspace in a form that no engine owns: Parquet tables, the runs' files, and a JSON manifest."""

import json
import shutil
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from lexigraph.core.advice import Action, Setting
from lexigraph.core.disk import scratch_folder
from lexigraph.core.errors import InputError
from lexigraph.core.fetched import Fetched
from lexigraph.core.graph import Graph
from lexigraph.core.paths import writing_output
from lexigraph.core.schema import NODES
from lexigraph.store.catalog import SOURCE_FILES
from lexigraph.store.change import GraphChange
from lexigraph.store.export.folders import as_lists, read_parquet, read_table, write_parquet, write_table
from lexigraph.store.export.pull import Selection, pull
from lexigraph.store.integrity.checksums import RECORD, compare, files_in, folder_faults, measure
from lexigraph.store.integrity.damage import require_none
from lexigraph.store.records import FORMAT_VERSION, Run, Source
from lexigraph.store.settings import require_known_format
from lexigraph.store.storage import Snapshot, Storage, Write
from lexigraph.store.vectors import load_vectors, save_vectors
from lexigraph.vectors.table import VectorTable

MANIFEST = "manifest.json"
FETCHED = "fetched.json"


def dump(storage: Storage, target: Path) -> None:
    """Files are named by a source's or run's position in the manifest, never by a user's text."""

    def write(now: Snapshot, folder: Path) -> None:
        require_none(now.all_damage())
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "sources").mkdir(parents=True)
        write_parquet(pull(now.graph, Selection()), None, folder / "graph")
        sources = list(now.catalog.sources().values())
        runs = list(now.catalog.runs().values())
        for number, source in enumerate(sources):
            if now.has_folder(SOURCE_FILES, source.name):
                _copy(now.folder(SOURCE_FILES, source.name), folder / "sources" / str(number))
            if source.kind == "vectors":
                vectors = load_vectors(now.folder("vectors", source.name))
                table = pa.table({"word": vectors.words, "vector": as_lists(vectors.matrix)})
                write_table(table, folder / "sources" / f"{number}.parquet")
        for number, run in enumerate(runs):
            _copy(now.folder("runs", run.name), folder / "runs" / str(number))
        (folder / FETCHED).write_text(json.dumps(list(map(asdict, now.catalog.fetched()))))
        manifest: dict[str, object] = {"format": FORMAT_VERSION, "edits": now.state.edits}
        measured = measure(folder, files_in(folder))
        manifest["files"] = {name: size for name, (size, _) in measured.items()}
        manifest["checksums"] = {name: checksum for name, (_, checksum) in measured.items()}
        manifest |= {"sources": list(map(asdict, sources)), "runs": list(map(asdict, runs))}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))

    if storage.path.resolve() in target.resolve().parents:
        raise InputError(f"`{target}` is inside the workspace. Keep a dump somewhere else.")
    with writing_output(target) as draft:
        storage.read(lambda now: write(now, draft))


@dataclass(frozen=True)
class Contents:
    """All that a workspace or a dump holds. `folders` has the files of sources and runs, by kind and name."""

    graph: Graph
    sources: list[Source]
    runs: list[Run]
    folders: dict[tuple[str, str], Path]


Convert = Callable[[Contents, Callable[[str], Iterable[tuple[str, int, str]]], Path], Contents]
"""Brings the contents of an older format up to date, given each corpus's sentences and a scratch folder."""


def restore(storage: Storage, folder: Path, convert: Convert) -> None:
    """Load a dump into an empty workspace, as one write."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        require_known_format(manifest["format"], folder)
        _require_whole(folder, manifest)
        sources = [Source(**row) for row in manifest["sources"]]
        runs = [Run(**row) for row in manifest["runs"]]
        fetched = [Fetched(**row) for row in json.loads((folder / FETCHED).read_text())]
        graph = read_parquet(folder / "graph")
        tables = {
            source.name: read_table(folder / "sources" / f"{number}.parquet")
            for number, source in enumerate(sources)
            if source.kind == "vectors" or (source.kind == "corpus" and manifest["format"] < FORMAT_VERSION)
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"`{folder}` is not a whole dump ({error}). Give a folder that ", Action("dump"), " wrote."
        ) from error

    folders = {(SOURCE_FILES, source.name): folder / "sources" / str(at) for at, source in enumerate(sources)}
    folders |= {("runs", run.name): folder / "runs" / str(at) for at, run in enumerate(runs)}
    contents = Contents(graph, sources, runs, {key: path for key, path in folders.items() if path.is_dir()})
    with scratch_folder() as scratch, storage.writing("restore") as write:
        before = write.before
        if before.catalog.sources() or before.catalog.runs() or any(map(before.graph.count, NODES.values())):
            raise InputError(
                f"The workspace `{storage.path}` is not empty. Name a new one with ", Setting("workspace"), "."
            )
        if manifest["format"] < FORMAT_VERSION:
            new = convert(contents, lambda name: zip(*tables[name].to_pydict().values(), strict=True), scratch)
            contents = Contents(graph.plus(new.graph), new.sources, new.runs, contents.folders | new.folders)
        put_contents(write, contents)
        write.changes.edits = manifest["edits"] - before.state.edits
        for source in sources:
            if source.kind == "vectors":
                table = tables[source.name]
                matrix = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
                save_vectors(VectorTable(table["word"].to_pylist(), matrix), write.new_folder("vectors", source.name))
        if fetched:
            before.catalog.add_fetched(fetched)


def put_contents(write: Write, contents: Contents) -> None:
    write.change_graph(GraphChange(contents.graph))
    write.changes.sources = contents.sources
    write.changes.runs = contents.runs
    for (kind, name), files in contents.folders.items():
        _copy(files, write.new_folder(kind, name))


def _require_whole(folder: Path, manifest: dict[str, Any]) -> None:
    """Format 1 recorded only sizes, and would dump a run that was already damaged, so its runs are opened too."""
    checksums = manifest.get("checksums", {})
    expected = {name: (size, checksums.get(name)) for name, size in manifest["files"].items()}
    if faults := compare(folder, expected, thorough=False):
        raise ValueError(f"{faults[0].path.relative_to(folder)} is missing or cut off")
    if checksums:
        faults = compare(folder, expected, thorough=True)
    else:
        faults = [fault for run in folder.glob("runs/*/") for fault in folder_faults(run, thorough=True)]
    if faults:
        raise ValueError(f"{faults[0].path.relative_to(folder)} {faults[0].problem}")


def _copy(folder: Path, target: Path) -> None:
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns(RECORD), dirs_exist_ok=True)
