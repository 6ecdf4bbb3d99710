"""A workspace folder: all-or-nothing writes and consistent reads across the graph, the catalog and the files.

A write notes its load in the catalog, stages everything where no reader looks, and commits in one catalog
transaction. Settling then deletes the side that lost. Whoever next finds a noted load with no writer settles it.
"""

import logging
import secrets
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from lexigraph.core.advice import Action, Setting
from lexigraph.core.disk import share_like_new_files, sweep_scratch, sync, writing_to
from lexigraph.core.errors import InputError, LexigraphError, StoreError
from lexigraph.core.graph import Graph
from lexigraph.core.paths import CATALOG_FILE, WORKSPACE_FOLDERS
from lexigraph.index.parts import Parts
from lexigraph.process import NOT_ON_WINDOWS
from lexigraph.store import reserve, settings
from lexigraph.store.cache import ANY_STAMP, Cache, discard_outdated
from lexigraph.store.catalog import SOURCE_FILES, Catalog, Changes
from lexigraph.store.change import GraphChange
from lexigraph.store.embedded.room import bring_home
from lexigraph.store.engine import Engine, Query, Rows, View
from lexigraph.store.integrity import damage
from lexigraph.store.integrity.checksums import folder_faults, record_folder
from lexigraph.store.integrity.damage import Damage
from lexigraph.store.lock import write_lock
from lexigraph.store.records import FORMAT_VERSION, Load, State
from lexigraph.store.settings import Settings, UnreadableSettings

if TYPE_CHECKING:
    from lexigraph.store.live_index import LiveIndex

log = logging.getLogger(__name__)

T = TypeVar("T")
FILE_KINDS = ("vectors", SOURCE_FILES, "runs")
_OUR_FOLDERS = "[0-9]*-[0-9]*"
"""The names that `Write.new_folder` gives."""
GRAPH = "graph"


class Snapshot:
    """The workspace as of one commit."""

    def __init__(self, storage: "Storage", engine: Engine, state: State) -> None:
        self._engine = engine
        self._storage = storage
        self.path = storage.path
        self.state = state
        self.catalog = storage.catalog

    @cached_property
    def graph(self) -> View:
        return self._engine.view(self.state)

    def release(self) -> None:
        """Let go of the graph, whose file may be about to be deleted."""
        self.__dict__.pop("graph", None)

    @cached_property
    def cache(self) -> Cache:
        catalog = self.catalog
        revision = self.state.revision
        stamp = ANY_STAMP if self.state.pending else self._engine.stamp()
        return Cache(self.path, self.state.generation, stamp, lambda: catalog.state().revision == revision)

    @property
    def index(self) -> "LiveIndex":
        from lexigraph.store.live_index import LiveIndex

        return LiveIndex(self, self._storage.parts_of((self.state.revision, self.state.generation, self.cache.stamp)))

    def has_folder(self, kind: str, name: str) -> bool:
        return (kind, name) in self.catalog.folders()

    def folder(self, kind: str, name: str) -> Path:
        """A source's or run's folder, once its files are seen to have the sizes that they were written with."""
        damage.require_none(self.damage(kind, name, thorough=False))
        return self.unchecked_folder(kind, name)

    def unchecked_folder(self, kind: str, name: str) -> Path:
        return self.path / kind / self.catalog.folders()[kind, name]

    def damage(self, kind: str, name: str, thorough: bool) -> list[Damage]:
        """What is wrong with a source's or run's files. `thorough` reads every byte."""
        faults = folder_faults(self.unchecked_folder(kind, name), thorough)
        if kind == "runs":
            return [damage.of_run(fault, self.catalog.runs()[name]) for fault in faults]
        return [damage.of_source(fault, self.catalog.sources()[name]) for fault in faults]

    def all_damage(self) -> list[Damage]:
        """Reads every byte of the catalog, the graph, the sources' files and the runs."""
        self.catalog.require_whole()
        found = self._engine.damage(self.state)
        for kind, name in self.catalog.folders():
            found += self.damage(kind, name, thorough=True)
        return found


class Write:
    """Collects one write. Nothing in it is visible until the `Storage.writing` block ends."""

    def __init__(self, path: Path, engine: Engine, before: Snapshot, load: Load) -> None:
        self._path = path
        self._engine = engine
        self.before = before
        self.load = load
        self.graph_change: GraphChange | None = None
        self.changes = Changes()
        self.new_graph = False

    def change_graph(self, change: GraphChange) -> None:
        """A write changes the graph at most once."""
        self._engine.stage(self.before.state, self.load, change)
        self.graph_change = change
        self.new_graph = True

    def curate(self, query: Query) -> Rows:
        self.new_graph = True
        self.changes.edits = 1
        return self._engine.curate(self.before.state, self.load, query)

    def new_folder(self, kind: str, name: str) -> Path:
        folder = f"{self.load.number}-{len(self.changes.folders)}"
        self.changes.folders[kind, name] = folder
        (self._path / kind / folder).mkdir(parents=True)
        return self._path / kind / folder


class Storage:
    """`convert` turns the sources and runs of an older format into today's, as a part of a write."""

    def __init__(self, path: Path, wait: float, convert: Callable[[Write], None]) -> None:
        if sys.platform == "win32":
            raise StoreError(NOT_ON_WINDOWS)
        self._convert = convert
        self.path = path
        self.wait = wait
        self.catalog = Catalog(path / CATALOG_FILE)
        self._engine: Engine | None = None
        self._opening = threading.Lock()
        self._parts: tuple[object, Parts] = (None, Parts())

    def parts_of(self, version: object) -> Parts:
        """What has been built of the index of one version of the workspace. Only the last one asked for is kept."""
        known, parts = self._parts
        if known != version:
            parts = Parts()
            self._parts = (version, parts)
        return parts

    @property
    def exists(self) -> bool:
        """Whether the folder is a workspace. One that has lost its settings file is an error, and never new."""
        # In this order, a creation that runs meanwhile is seen either unfinished or finished.
        has_data = self.catalog.path.exists() or any((self.path / GRAPH).glob("*.lbug"))
        unfinished = (self.path / settings.UNFINISHED).exists()
        if (self.path / settings.FILE).exists():
            return True
        if has_data and not unfinished:
            raise UnreadableSettings(self.path, "is missing")
        return False

    @property
    def engine(self) -> Engine:
        with self._opening:
            if self._engine is None:
                if not self.exists:
                    raise StoreError(
                        f"There is no workspace at `{self.path}`. Start one with ",
                        Action("ingest"),
                        " or ",
                        Action("demo"),
                        ", or point ",
                        Setting("workspace"),
                        " at yours.",
                    )
                sweep_scratch()
                self.catalog.require_file()
                found = Settings.read(self.path)
                engine = self._connect(found)
                bring_home(self.path / GRAPH)
                if found.format < FORMAT_VERSION:
                    self._upgrade(engine)
                self._engine = engine
            return self._engine

    def _upgrade(self, engine: Engine) -> None:
        """Each step is whole and can be repeated, and the settings change last. So a killed upgrade starts again."""
        with writing_to(self.path), write_lock(self.path, "upgrade", self.wait):
            found = Settings.read(self.path)
            if found.format == FORMAT_VERSION:
                return
            with self._committing(engine, None) as write:
                engine.upgrade(write.before.state, write.load)
                write.new_graph = True
            with self._committing(engine, None) as write:
                self._convert(write)
            self.catalog.migrate()
            replace(found, format=FORMAT_VERSION).write(self.path)

    def _connect(self, found: Settings) -> Engine:
        if found.neo4j:
            from lexigraph.store.neo4j.engine import Neo4jEngine

            return Neo4jEngine(found.neo4j, found.database, found.id)
        from lexigraph.store.embedded.engine import EmbeddedEngine

        return EmbeddedEngine(self.path / GRAPH)

    def close(self) -> None:
        if self._engine:
            self._engine.close()
        self._engine = None
        self._parts = (None, Parts())
        self.catalog.close()

    def create(self, new: Settings) -> None:
        """Make the folder a workspace, unless it is one."""
        engine = self._connect(new)
        try:
            with writing_to(self.path):
                self._require_room()
                engine.require_free()
                self.path.mkdir(parents=True, exist_ok=True)
                with write_lock(self.path, "init", self.wait):
                    if not self.exists:
                        new.write(self.path, settings.UNFINISHED)
                        self.catalog.migrate()
                        engine.create()
                        sync((self.path / settings.UNFINISHED).replace(self.path / settings.FILE))
        finally:
            engine.close()

    def _require_room(self) -> None:
        """Tidying up deletes unknown files in our folders, so those must not be the user's."""
        taken = [name for name in (*WORKSPACE_FOLDERS, reserve.FILE) if (self.path / name).exists()]
        if taken and not (self.path / CATALOG_FILE).exists():
            raise InputError(f"`{self.path}` is not a workspace, and already has `{taken[0]}`. Choose another folder.")

    def read(self, reader: Callable[[Snapshot], T]) -> T:
        """Run `reader` on the last commit. It runs again if a write overtook it, so it must have no other effect."""
        engine = self.engine
        if self.catalog.state().pending:
            with suppress(StoreError, OSError), write_lock(self.path, "recovery", 0):
                self._settle(engine)
        while True:
            state = self.catalog.state()
            try:
                result = reader(Snapshot(self, engine, state))
            except (LexigraphError, OSError, KeyError):
                if self.catalog.state().revision == state.revision:
                    raise
            else:
                if self.catalog.state().revision == state.revision:
                    return result

    def read_index(self, reader: Callable[["LiveIndex"], T]) -> T:
        return self.read(lambda now: reader(now.index))

    @contextmanager
    def writing(self, purpose: str, replaces: str | None = None, *, frees_room: bool = False) -> Iterator[Write]:
        """One write, which also removes the source `replaces` if there is one. `frees_room` lets it use the reserve."""
        if not self.exists:
            self.create(Settings())
        engine = self.engine
        with writing_to(self.path), write_lock(self.path, purpose, self.wait):
            if frees_room:
                reserve.release(self.path)
                if not engine.has_room(self.catalog.state()):
                    discard_outdated(self.path, None)
            with self._committing(engine, replaces) as write:
                yield write

    @contextmanager
    def _committing(self, engine: Engine, replaces: str | None) -> Iterator[Write]:
        """The caller holds the write lock."""
        self._settle(engine)
        load = Load(secrets.randbelow(2**31 - 1) + 1, replaces if replaces in self.catalog.sources() else None)
        write = Write(self.path, engine, Snapshot(self, engine, self.catalog.state()), load)
        export = _cached_export(write.before)
        self.catalog.begin(load)
        try:
            yield write
            for (kind, _), folder in write.changes.folders.items():
                record_folder(self.path / kind / folder)
                share_like_new_files(self.path / kind / folder)
                sync(self.path / kind / folder)
            self.catalog.commit(load, write.changes, write.new_graph)
        finally:
            write.before.release()
            try:
                self._settle(engine)
            except (StoreError, OSError) as error:
                log.info("The next command will tidy up after this one: %s", error)
            reserve.keep(self.path)
        if export and write.graph_change:
            with suppress(StoreError):  # The write stands, and a reader exports the graph again.
                _keep_export(*export, write, Snapshot(self, engine, self.catalog.state()))

    def _settle(self, engine: Engine) -> None:
        state = self.catalog.state()
        if state.pending is None:
            return
        in_use = {self.path / kind / folder for (kind, _), folder in self.catalog.folders().items()}
        for kind in FILE_KINDS:
            for folder in set((self.path / kind).glob(_OUR_FOLDERS)) - in_use:
                shutil.rmtree(folder, ignore_errors=True)
        discard_outdated(self.path, state.generation)
        engine.settle(state)
        self.catalog.finish()


def _cached_export(now: Snapshot) -> tuple[Graph, list[str]] | None:
    from lexigraph.store.live_index import EXPORT, read_export

    return now.cache.load(EXPORT, read_export, thorough=True)


def _keep_export(export: Graph, types: list[str], write: Write, now: Snapshot) -> None:
    """Applying a write's change to the export is much quicker than exporting the graph again."""
    from lexigraph.store.export.changing import changed
    from lexigraph.store.live_index import save_export

    assert write.graph_change
    save_export(now.cache, changed(export, types, write.graph_change, write.load.replaces), types)
