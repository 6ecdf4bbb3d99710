"""A workspace folder: all-or-nothing writes and consistent reads across the graph, the catalog and the files.

A write notes its load in the catalog, stages everything where no reader looks, and commits in one catalog
transaction. Settling then deletes the side that lost. Whoever next finds a noted load with no writer settles it.
"""

import logging
import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from lexigraph.core.disk import sync, writing_to
from lexigraph.core.errors import InputError, LexigraphError, StoreError
from lexigraph.core.graph import Graph
from lexigraph.store import settings
from lexigraph.store.catalog import Catalog, Changes
from lexigraph.store.engine import Engine, Query, Rows, View
from lexigraph.store.lock import write_lock
from lexigraph.store.records import FORMAT_VERSION, Load, State
from lexigraph.store.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")
FILE_KINDS = ("vectors", "runs")
CATALOG = "catalog.sqlite"


class Snapshot:
    """The workspace as of one commit."""

    def __init__(self, storage: "Storage", engine: Engine, state: State) -> None:
        self._storage, self._engine = storage, engine
        self.state = state
        self.catalog = storage.catalog

    @cached_property
    def graph(self) -> View:
        return self._engine.view(self.state)

    def sentences(self, source: str, split: str) -> list[str]:
        return self.catalog.sentences(source, split)["text"].to_pylist()

    def folder(self, kind: str, name: str) -> Path:
        return self._storage.path / kind / self.catalog.folders()[kind, name]


class Write:
    """Collects one write. Nothing in it is visible until the `Storage.writing` block ends."""

    def __init__(self, path: Path, engine: Engine, before: Snapshot, load: Load) -> None:
        self._path, self._engine = path, engine
        self.before, self.load = before, load
        self.changes = Changes()
        self.new_graph = False

    def put_graph(self, graph: Graph) -> None:
        self._engine.stage(self.before.state, self.load, graph)
        self.new_graph = True

    def curate(self, query: Query) -> Rows:
        self.new_graph, self.changes.edits = True, 1
        return self._engine.curate(self.before.state, self.load, query)

    def new_folder(self, kind: str, name: str) -> Path:
        folder = self.changes.folders[kind, name] = f"{self.load.number}-{len(self.changes.folders)}"
        (self._path / kind / folder).mkdir(parents=True)
        return self._path / kind / folder


class Storage:
    def __init__(self, path: Path, wait: float) -> None:
        self.path, self._wait = path, wait
        self.catalog = Catalog(path / CATALOG)
        self._engine: Engine | None = None
        self._opening = threading.Lock()

    @property
    def exists(self) -> bool:
        return (self.path / settings.FILE).exists()

    @property
    def engine(self) -> Engine:
        with self._opening:
            if self._engine is None:
                if not self.exists:
                    raise StoreError(
                        f"There is no workspace at `{self.path}`. Start one with `lexigraph ingest` or "
                        "`lexigraph demo`, or point `--workspace` at yours."
                    )
                found = Settings.read(self.path)
                if found.format < FORMAT_VERSION:
                    with writing_to(self.path), write_lock(self.path, "upgrade", self._wait):
                        self.catalog.migrate()
                        replace(found, format=FORMAT_VERSION).write(self.path)
                self._engine = self._connect(found)
            return self._engine

    def _connect(self, found: Settings) -> Engine:
        if found.neo4j:
            from lexigraph.store.neo4j.engine import Neo4jEngine

            return Neo4jEngine(found.neo4j, found.database, found.id)
        from lexigraph.store.embedded import EmbeddedEngine

        return EmbeddedEngine(self.path / "graph")

    def close(self) -> None:
        if self._engine:
            self._engine.close()
        self._engine = None
        self.catalog.close()

    def create(self, new: Settings) -> None:
        """Make the folder a workspace, unless it is one."""
        engine = self._connect(new)
        try:
            with writing_to(self.path):
                self._require_room()
                engine.require_free()
                self.path.mkdir(parents=True, exist_ok=True)
                with write_lock(self.path, "init", self._wait):
                    if not self.exists:
                        self.catalog.migrate()
                        engine.create()
                        new.write(self.path)
        finally:
            engine.close()

    def _require_room(self) -> None:
        """Tidying up deletes unknown files in our folders, so those must not be the user's."""
        taken = [name for name in ("graph", "cache", "checkpoints", *FILE_KINDS) if (self.path / name).exists()]
        if taken and not (self.path / CATALOG).exists():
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

    @contextmanager
    def writing(self, purpose: str, replaces: str | None = None) -> Iterator[Write]:
        """One write, which also removes the source `replaces` if there is one."""
        if not self.exists:
            self.create(Settings())
        engine = self.engine
        with writing_to(self.path), write_lock(self.path, purpose, self._wait):
            self._settle(engine)
            load = Load(secrets.randbelow(2**31 - 1) + 1, replaces if replaces in self.catalog.sources() else None)
            write = Write(self.path, engine, Snapshot(self, engine, self.catalog.state()), load)
            self.catalog.begin(load)
            try:
                yield write
                for (kind, _), folder in write.changes.folders.items():
                    sync(self.path / kind / folder)
                self.catalog.commit(load, write.changes, write.new_graph)
            finally:
                try:
                    self._settle(engine)
                except (StoreError, OSError) as error:
                    log.info("The next command will tidy up after this one: %s", error)

    def _settle(self, engine: Engine) -> None:
        state = self.catalog.state()
        if state.pending is None:
            return
        in_use = {self.path / kind / folder for (kind, _), folder in self.catalog.folders().items()}
        for kind in FILE_KINDS:
            for folder in set((self.path / kind).glob("*")) - in_use:
                shutil.rmtree(folder, ignore_errors=True)
        engine.settle(state)
        self.catalog.finish()
