"""The files of the embedded graph.

A reader beside a writer on one Ladybug file sees stale rows and errors. So a graph file never changes once it is
committed: each write makes the next file, and the catalog says which one is current.
"""

import shutil
from dataclasses import replace
from pathlib import Path

from lexigraph.core.disk import sync
from lexigraph.core.errors import StoreError
from lexigraph.core.progress import stage
from lexigraph.core.schema import EDGES, NODES, OPTIONAL_COLUMNS
from lexigraph.store.change import GraphChange
from lexigraph.store.embedded import building, editing, room
from lexigraph.store.embedded.user_query import open_database, run_isolated
from lexigraph.store.embedded.view import EmbeddedView, opened
from lexigraph.store.engine import Engine, Query, Rows
from lexigraph.store.guard import each_direction, tokens
from lexigraph.store.integrity.checksums import RECORD, Fault, Record, compare
from lexigraph.store.integrity.damage import Damage, beyond_repair, require_none
from lexigraph.store.records import Load, State

_PAGE_BYTES = 4_096


class EmbeddedEngine(Engine):
    name = "embedded"

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._view: EmbeddedView | None = None

    def _path(self, generation: int) -> Path:
        return self._folder / f"{generation}.lbug"

    def require_free(self) -> None:
        """The graph is a file in the workspace's own folder."""

    def create(self) -> None:
        self._folder.mkdir(exist_ok=True)
        for unfinished in self._folder.glob(f"{self._path(0).name}*"):
            unfinished.unlink()
        with opened(self._path(0), read_only=False) as target:
            building.create_tables(target)
        self._seal(0)

    def has_graph(self, state: State) -> bool:
        return self._path(state.generation).is_file()

    def _record(self, generation: int) -> Record:
        return Record(self._folder / f"{generation}.{RECORD}")

    def damage(self, state: State, thorough: bool = True) -> list[Damage]:
        path = self._path(state.generation)
        if not path.is_file():
            faults = [Fault(path, "is missing")]
        elif expected := self._record(state.generation).read():
            faults = compare(self._folder, expected, thorough)
        else:
            faults = _faults_on_opening(path)
        return [beyond_repair(fault, "the graph") for fault in faults]

    def _require_graph(self, state: State) -> None:
        require_none(self.damage(state, thorough=False))

    def view(self, state: State) -> EmbeddedView:
        self._require_graph(state)
        view = self._view
        if view is None or view.path != self._path(state.generation):
            try:
                view = self._view = EmbeddedView(self._path(state.generation))
            except StoreError:
                require_none(self.damage(state))  # The likelier cause, if the file has its size but not its bytes.
                raise
        return view

    def has_room(self, state: State) -> bool:
        if not self.has_graph(state):
            return True
        return not room.missing_room(self._path(state.generation))

    def stage(self, state: State, load: Load, change: GraphChange) -> None:
        self._require_changeable(state)
        current = self.view(state)
        path = self._path(load.number)
        with stage("Writing the graph"):
            if load.replaces or not editing.edit(path, current, change):
                building.build(path, current, load.replaces, change)
        self._seal(load.number)

    def upgrade(self, state: State, load: Load) -> None:
        path = self._copy(state, load)
        with opened(path, read_only=False) as target:
            building.create_tables(target)
            for name, columns in OPTIONAL_COLUMNS.items():
                for column in columns:
                    target.run(f"ALTER TABLE {name} ADD IF NOT EXISTS {column} {EDGES[name].columns[column].upper()}")
        _rebuild(path)
        self._seal(load.number)

    def curate(self, state: State, load: Load, query: Query) -> Rows:
        path = self._copy(state, load)
        for text in each_direction(query.text):
            rows = run_isolated(path, replace(query, text=text), write=True)
        keywords = {token[0].upper() for token in tokens(query.text)}
        lost_text = {"DELETE", "SET", "REMOVE"} & keywords and not _has_nodes_of(self.view(state), path)
        if lost_text or ({"CREATE", "MERGE"} & keywords and not editing.finds_every_key(path)):
            _rebuild(path)
        self._seal(load.number)
        return rows

    def _copy(self, state: State, load: Load) -> Path:
        self._require_changeable(state)
        return Path(shutil.copyfile(self._path(state.generation), self._path(load.number)))

    def _require_changeable(self, state: State) -> None:
        require_none(self.damage(state))  # Or the new file's checksum would vouch for the old one's damage.
        room.require_room(self._path(state.generation))

    def settle(self, state: State) -> None:
        self._require_graph(state)  # Without it, another file may be all that is left of the graph.
        current = self._path(state.generation)
        if self._view and self._view.path != current:
            self._view = None  # A file's room is free only once it is closed.
        for path in self._folder.iterdir():
            if path not in (current, self._record(state.generation).path):
                path.unlink()

    def close(self) -> None:
        self._view = None

    def _seal(self, generation: int) -> None:
        record = self._record(generation)
        record.write([self._path(generation)])
        sync(self._path(generation))
        sync(record.path)


def _has_nodes_of(before: EmbeddedView, path: Path) -> bool:
    with opened(path, read_only=True) as after:
        return all(
            before.nodes(node).sort_by(node.key) == after.nodes(node).sort_by(node.key) for node in NODES.values()
        )


def _rebuild(path: Path) -> None:
    """A new file has a whole index, and none of the bytes of what was deleted."""
    with opened(path.rename(path.with_suffix(".edited")), read_only=True) as edited:
        building.build(path, edited, None, GraphChange())


def _faults_on_opening(path: Path) -> list[Fault]:
    """For a file with no recorded size. Ladybug notices lost pages, but takes an empty file for a new database."""
    size = path.stat().st_size
    if not size or size % _PAGE_BYTES:
        return [Fault(path, "is cut off")]
    try:
        open_database(str(path), read_only=True).close()
    except RuntimeError as error:
        if "mmap" not in str(error).lower():  # That is a lack of memory, which opening it for use reports.
            return [Fault(path, f"cannot be read ({str(error).partition('. ')[0]})")]
    return []
