"""An index of each agent's tasks by when they ended."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    has_ended = sa.text("status IN ('completed', 'failed') AND kind != 'review'")
    op.create_index("ix_task_ended", "task", ["agent_id", "completed_at"], sqlite_where=has_ended)
