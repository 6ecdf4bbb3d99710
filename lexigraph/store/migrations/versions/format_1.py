"""Workspace format 1. A revision's id is its format version."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Integer, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    state = op.create_table(
        "state",
        Column("id", Integer, primary_key=True),
        *(Column(name, Integer, nullable=False) for name in ("revision", "generation", "edits")),
        Column("pending", Integer),
        Column("replaces", Text),
        Column("committed", Boolean),
    )
    op.bulk_insert(state, [{"id": 1, "revision": 0, "generation": 0, "edits": 0}])
    op.create_table(
        "sources",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        *(Column(name, Text, nullable=False) for name in ("kind", "origin", "fingerprint", "created")),
        *(Column(name, JSON, nullable=False) for name in ("counts", "details")),
        Column("folder", Text),
    )
    op.create_table(
        "sentences",
        Column("id", Integer, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("source", "split", "text")),
        Column("document", Integer, nullable=False),
    )
    op.create_index("sentences_by_split", "sentences", ["source", "split"])
    op.create_table(
        "fetched",
        *(Column(name, Text, primary_key=True) for name in ("word", "site")),
        Column("definitions", JSON, nullable=False),
        Column("url", Text),
        Column("note", Text, nullable=False),
    )
    op.create_table(
        "runs",
        Column("id", Integer, primary_key=True),
        Column("name", Text, nullable=False, unique=True),
        *(Column(name, Text, nullable=False) for name in ("kind", "created", "folder")),
        *(Column(name, JSON, nullable=False) for name in ("settings", "sources", "metrics", "losses", "details")),
        Column("edits", Integer, nullable=False),
    )
