"""Trying work, competing attempts, checkpoints, and costs that are partly unknown."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("project", sa.Column("teardown_command", sa.JSON()))
