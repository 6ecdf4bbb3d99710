"""The SQLite catalog: sources, sentences, runs, and the one row whose update commits a write."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sql

from lexigraph.core.errors import StoreError
from lexigraph.store import tables
from lexigraph.store.records import FORMAT_VERSION, Load, Run, Source, State

SENTENCES = pa.schema([("split", pa.string()), ("document", pa.int64()), ("text", pa.string())])


@dataclass
class Changes:
    """What one commit changes in the catalog. `folders` names the files of a source or run, by kind and name."""

    sources: list[Source] = field(default_factory=list)
    sentences: dict[str, pa.Table] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    removed_runs: list[str] = field(default_factory=list)
    folders: dict[tuple[str, str], str] = field(default_factory=dict)
    edits: int = 0


class Catalog:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = sql.create_engine(sql.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60})

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except sql.exc.DBAPIError as error:
            raise StoreError(
                f"Cannot use the catalog `{self.path}` ({error.orig}). Check the disk's free space and permissions."
            ) from error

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
        with self._transaction() as connection:
            return {
                (kind, name): folder
                for kind, table in (("vectors", tables.sources), ("runs", tables.runs))
                for name, folder in connection.execute(sql.select(table.c.name, table.c.folder))
                if folder
            }

    def sentences(self, source: str, split: str | None = None) -> pa.Table:
        column = tables.sentences.c
        query = sql.select(column.split, column.document, column.text).where(column.source == source)
        query = query.where(column.split == split) if split else query
        with self._transaction() as connection:
            rows = connection.execute(query.order_by(column.id)).all()
        return pa.table([[row[at] for row in rows] for at in range(3)], schema=SENTENCES)

    def begin(self, load: Load) -> None:
        with self._transaction() as connection:
            self._update(connection, pending=load.number, replaces=load.replaces, committed=False)

    def commit(self, load: Load, changes: Changes, new_graph: bool) -> None:
        with self._transaction() as connection:
            connection.execute(sql.delete(tables.sources).where(tables.sources.c.name == load.replaces))
            connection.execute(sql.delete(tables.sentences).where(tables.sentences.c.source == load.replaces))
            connection.execute(sql.delete(tables.runs).where(tables.runs.c.name.in_(changes.removed_runs)))
            for source in changes.sources:
                folder = changes.folders.get(("vectors", source.name))
                connection.execute(sql.insert(tables.sources), {**asdict(source), "folder": folder})
            for name, sentences in changes.sentences.items():
                for batch in sentences.to_batches(50_000):
                    connection.execute(sql.insert(tables.sentences).values(source=name), batch.to_pylist())
            for run in changes.runs:
                connection.execute(
                    sql.insert(tables.runs), {**asdict(run), "folder": changes.folders["runs", run.name]}
                )
            generation = load.number if new_graph else tables.state.c.generation
            self._update(connection, committed=True, generation=generation, edits=tables.state.c.edits + changes.edits)

    def finish(self) -> None:
        with self._transaction() as connection:
            connection.execute(sql.update(tables.state).values(pending=None, replaces=None, committed=None))

    def _update(self, connection: sql.Connection, **values: Any) -> None:
        connection.execute(sql.update(tables.state).values(revision=tables.state.c.revision + 1, **values))
