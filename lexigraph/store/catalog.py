"""The SQLite catalog: sources, runs, fetched definitions, and the one row whose update commits a write."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.dialects import sqlite

from lexigraph.core.errors import StoreError
from lexigraph.core.fetched import Fetched
from lexigraph.store import tables
from lexigraph.store.integrity.checksums import Fault
from lexigraph.store.integrity.damage import Damaged, beyond_repair
from lexigraph.store.records import FORMAT_VERSION, Load, Run, Source, State

SOURCE_FILES = "source-files"
"""The kind of folder for the files of a source that is not a vector table."""
_VALUES_A_QUERY = 500
"""SQLite limits the parameters of one statement."""
_ON_CONNECTING = "PRAGMA schema_version; PRAGMA secure_delete = ON"
_SMALLEST_PAGE = 512
_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_NO_ROOM = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)


@dataclass
class Changes:
    """What one commit changes in the catalog. `folders` names the files of a source or run, by kind and name.

    A source that the catalog has keeps its place, and unless it is replaced or given new ones, its files.
    `newest_runs` are moved to the end of the runs' order.
    """

    sources: list[Source] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    removed_runs: list[str] = field(default_factory=list)
    newest_runs: list[str] = field(default_factory=list)
    folders: dict[tuple[str, str], str] = field(default_factory=dict)
    edits: int = 0
    forgets_fetched: bool = False


def _folder_kind(source_kind: str) -> str:
    return "vectors" if source_kind == "vectors" else SOURCE_FILES


def _code(error: sql.exc.DBAPIError) -> int:
    """SQLite's primary result code, which is the low byte of the extended one."""
    return getattr(error.orig, "sqlite_errorcode", 0) & 0xFF


class Catalog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sql.create_engine(sql.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60})
        sql.event.listen(self._engine, "connect", lambda connection, _: connection.executescript(_ON_CONNECTING))
        # An immutable connection never sees a change, so each transaction gets a new one.
        self._immutable = sql.create_engine("sqlite://", creator=self._open_immutable, poolclass=sql.NullPool)

    def _open_immutable(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)

    def close(self) -> None:
        self._engine.dispose()

    @property
    def _has_journal(self) -> bool:
        """Whether some commits are not yet in the file itself."""
        try:
            return Path(f"{self.path}-wal").stat().st_size > 0
        except FileNotFoundError:
            return False

    def _connect(self) -> sql.Connection:
        """Even a reader makes SQLite's shared-memory file. Where there is no room for that, it reads without."""
        try:
            return self._engine.connect()
        except sql.exc.OperationalError as error:
            if _code(error) not in _NO_ROOM or self._has_journal:
                raise
            return self._immutable.connect()

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            with self._connect() as connection, connection.begin():
                yield connection
        except sql.exc.DBAPIError as error:
            if _code(error) in _CORRUPT or "no such table" in str(error.orig):
                raise self._damaged(f"cannot be read ({error.orig})") from error
            cause = "it cannot be written to" if _code(error) == sqlite3.SQLITE_READONLY else error.orig
            raise StoreError(
                f"Cannot use the catalog `{self.path}` ({cause}). Check the disk's free space and permissions."
            ) from error

    def _damaged(self, problem: str) -> Damaged:
        return Damaged(beyond_repair(Fault(self.path, problem), "the catalog"))

    def require_file(self) -> None:
        """SQLite would make a missing file anew. It notices lost pages, but reads the lost end of one as zeros."""
        if not self.path.exists():
            raise self._damaged("is missing")
        size = self.path.stat().st_size
        if size < _SMALLEST_PAGE:
            raise self._damaged("is cut off")
        with self._transaction() as connection:
            page = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
        if size % page and not self._has_journal:
            raise self._damaged("is cut off")

    def require_whole(self) -> None:
        """SQLite's own check of every page and index."""
        self.require_file()
        with self._transaction() as connection:
            verdict = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
        if verdict != "ok":
            raise self._damaged(f"fails SQLite's check ({verdict.splitlines()[-1]})")

    def migrate(self) -> None:
        """Create the tables, or bring an older format up to date, in one transaction."""
        from alembic import command
        from alembic.config import Config

        with self._transaction() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            connection.exec_driver_sql("BEGIN")
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "lexigraph.store:migrations")
            command.upgrade(config, str(FORMAT_VERSION))
        with self._transaction() as connection:  # Free pages may hold text that an older format only marked as deleted.
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def format(self) -> int:
        with self._transaction() as connection:
            return int(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one())

    def state(self) -> State:
        with self._transaction() as connection:
            row = connection.execute(sql.select(tables.state)).one()
        pending = None if row.pending is None else Load(row.pending, row.replaces, row.committed)
        return State(row.revision, row.generation, row.edits, pending)

    def sources(self) -> dict[str, Source]:
        return {row["name"]: Source(**row) for row in self._records(tables.sources, Source)}

    def runs(self) -> dict[str, Run]:
        return {row["name"]: Run(**row) for row in self._records(tables.runs, Run)}

    def _records(self, table: sql.Table, record: type) -> list[Any]:
        query = sql.select(*(table.c[column.name] for column in fields(record))).order_by(table.c.id)
        with self._transaction() as connection:
            return list(connection.execute(query).mappings())

    def folders(self) -> dict[tuple[str, str], str]:
        """The folder of each source and run that has files, by the kind of folder and the name."""
        source = tables.sources.c
        run = tables.runs.c
        found = {}
        with self._transaction() as connection:
            for name, kind, folder in connection.execute(sql.select(source.name, source.kind, source.folder)):
                if folder:
                    found[_folder_kind(kind), name] = folder
            for name, folder in connection.execute(sql.select(run.name, run.folder)):
                found["runs", name] = folder
        return found

    def old_sentences(self, source: str) -> Iterator[tuple[str, int, str]]:
        """The split, document and text of each sentence that a catalog before format 3 holds of a corpus."""
        with self._transaction() as connection:
            query = "SELECT split, document, text FROM sentences WHERE source = ? ORDER BY id"
            yield from connection.exec_driver_sql(query, (source,))

    def fetched(self, words: Sequence[str] | None = None) -> list[Fetched]:
        """The cached answers for some words, or for all."""
        query = sql.select(tables.fetched).order_by(*tables.fetched.primary_key)
        word = tables.fetched.c.word
        queries = [query]
        if words is not None:
            starts = range(0, len(words), _VALUES_A_QUERY)
            queries = [query.where(word.in_(words[at : at + _VALUES_A_QUERY])) for at in starts]
        with self._transaction() as connection:
            return [Fetched(**row) for query in queries for row in connection.execute(query).mappings()]

    def add_fetched(self, entries: Sequence[Fetched]) -> None:
        """The cache is not part of any write, so an answer is kept as soon as it arrives."""
        with self._transaction() as connection:
            connection.execute(sql.insert(tables.fetched).prefix_with("OR REPLACE"), list(map(asdict, entries)))

    def begin(self, load: Load) -> None:
        with self._transaction() as connection:
            self._update(connection, pending=load.number, replaces=load.replaces, committed=False)

    def commit(self, load: Load, changes: Changes, new_graph: bool) -> None:
        with self._transaction() as connection:
            if load.replaces not in {source.name for source in changes.sources}:
                connection.execute(sql.delete(tables.sources).where(tables.sources.c.name == load.replaces))
            connection.execute(sql.delete(tables.runs).where(tables.runs.c.name.in_(changes.removed_runs)))
            for source in changes.sources:
                values = asdict(source)
                folder = changes.folders.get((_folder_kind(source.kind), source.name))
                if folder or source.name == load.replaces:
                    values["folder"] = folder
                connection.execute(
                    sqlite.insert(tables.sources).values(values).on_conflict_do_update(["name"], set_=values)
                )
            if changes.forgets_fetched:
                connection.execute(sql.delete(tables.fetched))
            for run in changes.runs:
                values = asdict(run) | {"folder": changes.folders["runs", run.name]}
                connection.execute(
                    sqlite.insert(tables.runs).values(values).on_conflict_do_update(["name"], set_=values)
                )
            last = sql.select(sql.func.max(tables.runs.c.id)).scalar_subquery()
            for name in changes.newest_runs:
                connection.execute(sql.update(tables.runs).where(tables.runs.c.name == name).values(id=last + 1))
            generation = load.number if new_graph else tables.state.c.generation
            self._update(connection, committed=True, generation=generation, edits=tables.state.c.edits + changes.edits)

    def finish(self) -> None:
        """The journal is emptied too, since its older pages may hold what the write has removed."""
        with self._transaction() as connection:
            connection.execute(sql.update(tables.state).values(pending=None, replaces=None, committed=None))
        with self._transaction() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def _update(self, connection: sql.Connection, **values: Any) -> None:
        connection.execute(sql.update(tables.state).values(revision=tables.state.c.revision + 1, **values))
