"""Trying work, competing attempts, checkpoints, and costs that are partly unknown."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _remember_what_was_viewed() -> None:
    op.create_table(
        "viewed_file",
        sa.Column("task_id", sa.String(), sa.ForeignKey("task.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("path", sa.String(), primary_key=True),
        sa.Column("version", sa.String(), nullable=False),
    )
    op.create_table(
        "diff_look",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "task_id", sa.String(), sa.ForeignKey("task.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("version", sa.String(), nullable=False),
        sa.Column("base", sa.String(), nullable=False),
        sa.Column("head", sa.String(), nullable=False),
        sa.Column("shown_at", sa.DateTime(), nullable=False),
    )


def upgrade() -> None:
    _remember_what_was_viewed()
    op.add_column("task", sa.Column("cost_is_partial", sa.Boolean(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE task SET cost_is_partial = 1 WHERE id IN (SELECT task_id FROM run WHERE cost_usd IS NULL"
        " AND purpose NOT IN ('setup', 'check') AND outcome IS NOT 'could_not_start') AND cost_usd IS NOT NULL"
    )
    op.add_column("project", sa.Column("teardown_command", sa.JSON()))
    op.add_column("task", sa.Column("competitors", sa.JSON()))
    op.add_column("task", sa.Column("judge", sa.String()))
    op.add_column("task", sa.Column("picked_id", sa.String()))
    op.create_index(
        "ix_task_contests", "task", ["kind", "end_reason"], sqlite_where=sa.text("kind = 'contest'")
    )
    op.add_column("task", sa.Column("dropped", sa.JSON()))
    op.add_column("task", sa.Column("branch_edit", sa.JSON()))
    op.add_column("run", sa.Column("fork_point", sa.String()))
    op.add_column("run", sa.Column("forked_from", sa.String()))
    op.add_column("run", sa.Column("is_abandoned", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("run", sa.Column("predates_upgrade", sa.Boolean(), nullable=False, server_default="0"))
    op.execute("UPDATE run SET predates_upgrade = 1")
    op.create_table(
        "checkpoint",
        sa.Column("task_id", sa.String(), sa.ForeignKey("task.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("turns", sa.JSON(), nullable=False),
        sa.Column("snapshot", sa.JSON(), nullable=False),
        sa.Column("task_fields", sa.JSON(), nullable=False),
        sa.Column("merge_commit", sa.String()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
    )
