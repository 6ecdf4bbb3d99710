"""Workspace format 3. A corpus's sentences have moved to its own files, in `operations/upgrading.py`."""

from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.drop_table("sentences")
