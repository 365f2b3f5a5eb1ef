"""Landing: check verdicts, the merge queue, and what each task's branch was built on."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_columns()
    _add_tables()
    _add_pull_request_columns()
    # The setting did nothing for these projects, so nobody has chosen what it now does.
    op.execute("UPDATE project SET auto_merge = 0 WHERE delivery = 'branch'")
    _fill_landing()
    _fill_carried()


def _add_columns() -> None:
    for column in (
        sa.Column("check_timeout_seconds", sa.Integer(), nullable=False, server_default="1800"),
        sa.Column("upstream_remote", sa.String()),
        sa.Column("draft_pull_requests", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("review_bots", sa.JSON(), nullable=False, server_default="[]"),
    ):
        op.add_column("project", column)
    for column in (
        sa.Column("hold_reason", sa.String()),
        sa.Column("landing", sa.String()),
        sa.Column("landing_reason", sa.String()),
        sa.Column("checks_passed", sa.Boolean()),
        sa.Column("carried", sa.JSON()),
        sa.Column("base_tips", sa.JSON()),
        sa.Column("landed", sa.JSON()),
        sa.Column("left_out", sa.JSON()),
    ):
        op.add_column("task", column)
    op.create_index(
        "ix_task_landing", "task", ["landing", "project_id"], sqlite_where=sa.text("landing IS NOT NULL")
    )


def _add_tables() -> None:
    op.create_table(
        "check_verdict",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("recipe", sa.String(), nullable=False),
        sa.Column("tree", sa.String(), nullable=False),
        sa.Column("succeeded", sa.Boolean(), nullable=False),
        sa.Column("changed", sa.JSON(), nullable=False),
        sa.Column("written", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("output", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_check_verdict_project_id")),
        sa.PrimaryKeyConstraint("project_id", "recipe", "tree", name=op.f("pk_check_verdict")),
    )
    op.create_index("ix_check_verdict_created_at", "check_verdict", ["created_at"])
    op.create_table(
        "merge_entry",
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("branch", sa.String(), nullable=False),
        sa.Column("revert", sa.Boolean(), nullable=False),
        sa.Column("method", sa.String(), nullable=False),
        sa.Column("force", sa.Boolean(), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("commits", sa.JSON(), nullable=False),
        sa.Column("message", sa.String()),
        sa.Column("moves", sa.JSON()),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_merge_entry_project_id")),
        sa.ForeignKeyConstraint(
            ["task_id"], ["task.id"], name=op.f("fk_merge_entry_task_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_merge_entry")),
    )


def _add_pull_request_columns() -> None:
    for column in (
        sa.Column("dismissed", sa.JSON(), nullable=False, server_default="[]"),
        sa.Column("blocked", sa.Boolean(), nullable=False, server_default="0"),
        sa.Column("queued_head", sa.String()),
    ):
        op.add_column("pull_request", column)


def _fill_landing() -> None:
    """The first rehearsal corrects a `ready` that is not."""
    op.execute("UPDATE task SET landing = 'merged' WHERE merged_at IS NOT NULL")
    op.execute(
        """
        UPDATE task SET landing = CASE WHEN head_commit = base_commit THEN 'no_changes' ELSE 'ready' END
        WHERE merged_at IS NULL AND kind IN ('task', 'pipeline') AND branch IS NOT NULL
            AND head_commit IS NOT NULL AND coalesce(archived_from, status) IN ('completed', 'pr_open')
        """
    )
    op.execute(
        "UPDATE task SET base_tips = json_array(base_commit) WHERE base_commit IS NOT NULL AND "
        "NOT EXISTS (SELECT 1 FROM dependency WHERE task_id = task.id) AND kind = 'task'"
    )


def _fill_carried() -> None:
    """Each unmerged branch carries the work of the tasks that it depends on, however far up.

    A parent may have been revised since. The commit that the task began from holds the version that it took.
    """
    op.execute(
        """
        WITH RECURSIVE above(task_id, parent_id) AS (
            SELECT task_id, dependency.parent_id FROM dependency JOIN task ON task.id = task_id
            WHERE workspace_ready AND base_commit IS NOT NULL AND merged_at IS NULL
                AND kind IN ('task', 'pipeline')
            UNION
            SELECT above.task_id, dependency.parent_id
            FROM above JOIN dependency ON dependency.task_id = above.parent_id
        )
        UPDATE task SET carried = (
            SELECT nullif(json_group_array(json_object(
                'task_id', parent.id, 'title', parent.title, 'commit', task.base_commit,
                'landed', parent.merged_at IS NOT NULL
            )), '[]')
            FROM above JOIN task AS parent ON parent.id = above.parent_id
            WHERE above.task_id = task.id AND parent.project_id = task.project_id
                AND parent.head_commit != parent.base_commit AND parent.kind IN ('task', 'pipeline')
        )
        WHERE id IN (SELECT task_id FROM above)
        """
    )
