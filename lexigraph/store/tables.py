"""The catalog's tables. A change here needs a migration and a new format version."""

from sqlalchemy import JSON, Boolean, Column, Integer, MetaData, Table, Text

metadata = MetaData()

state = Table(
    "state",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("generation", Integer, nullable=False),
    Column("edits", Integer, nullable=False),
    Column("pending", Integer),
    Column("replaces", Text),
    Column("committed", Boolean),
)

sources = Table(
    "sources",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("counts", JSON, nullable=False),
    Column("details", JSON, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("created", Text, nullable=False),
    Column("folder", Text),
)

fetched = Table(
    "fetched",
    metadata,
    Column("word", Text, primary_key=True),
    Column("site", Text, primary_key=True),
    Column("definitions", JSON, nullable=False),
    Column("url", Text),
    Column("note", Text, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("sources", JSON, nullable=False),
    Column("edits", Integer, nullable=False),
    Column("metrics", JSON, nullable=False),
    Column("losses", JSON, nullable=False),
    Column("details", JSON, nullable=False),
    Column("created", Text, nullable=False),
    Column("folder", Text, nullable=False),
)
