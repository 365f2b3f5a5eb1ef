"""The sandbox: what each project allows, its run command, and whether a check was confined."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for column in (
        sa.Column("run_command", sa.JSON()),
        sa.Column("sandbox", sa.JSON(), nullable=False, server_default="{}"),
        sa.Column("runs_without_sandbox", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("declined_needs", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("tryout_offered", sa.Boolean(), nullable=False, server_default="0"),
    ):
        op.add_column("project", column)
    op.add_column("check_verdict", sa.Column("confined", sa.Boolean(), nullable=False, server_default="0"))
    op.add_column("check_verdict", sa.Column("needs", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("task", sa.Column("check_confined", sa.Boolean()))
    op.execute("UPDATE task SET check_confined = 0 WHERE checks_passed IS NOT NULL")
