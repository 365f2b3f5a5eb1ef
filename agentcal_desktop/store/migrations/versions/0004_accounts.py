"""Accounts: who pays for each agent, its plan's usage windows, and its limits by model."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        sa.Column("billing", sa.String()),
        sa.Column("key_is_inherited", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("allow_extra_usage", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("limit_could_pay", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("usage_windows", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("limited_models", sa.JSON(), nullable=False, server_default="[]"),
    ):
        op.add_column("agent", column)
