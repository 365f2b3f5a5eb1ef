"""Typed state: why a task failed, and `details` in one section for each owner."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

# By section, each old key, with its new name after a colon if that differs.
_SECTIONS = {
    "attempt": "retries_before review_rounds review_again:extra_reviews told_of_hook",
    "budget": "budget_stop:is_stopping first_caps",
    "question": "judged_run judged_commit",
    "review": "commit base round",
    "branch": "only_merging merge_commit merged_by_forge reapplying rebase_onto foreign pushed_by_others",
    "landing": "landing_rounds:rounds decided partners refusal",
    "sandbox": "declined_needs",
    "pipeline": "template additions",
    "firing": "deliver_at",
    "pull_request": "delivery_waits:outages",
    "origin": "closes proposed_by placed_at",
    "notes": "notes:text place project_id source_id",
    "tidy": "shown entries:entry_ids read:task_ids",
    "memory": "tidied",
    "swarm": "swarm_id named_by archived_by_swarm",
    "import": "imported:history",
}
_PLACES = {
    key.partition(":")[0]: (section, key.rpartition(":")[2])
    for section, keys in _SECTIONS.items()
    for key in keys.split()
}
_PAGE = 2000


def upgrade() -> None:
    op.add_column("task", sa.Column("end_reason", sa.String()))
    op.execute(
        """UPDATE task SET end_reason = CASE
            WHEN error = 'Killed on request.' THEN 'stopped'
            WHEN lower(external_status) IN ('killed', 'cancelled', 'canceled', 'stopped') THEN 'stopped'
            WHEN error LIKE 'Ended at its budget.%' THEN 'budget'
            WHEN error LIKE 'Rejected in review.%' THEN 'rejected'
            WHEN error LIKE 'The project''s check failed.%' THEN 'check_failed'
            WHEN error LIKE 'Its pull request was closed without%' THEN 'pull_request_closed'
            WHEN kind = 'pipeline' AND phase = 'stages' THEN 'stage_failed'
            ELSE 'error' END
        WHERE coalesce(archived_from, status) = 'failed'"""
    )
    for _ in ("a stage", "the pipeline of a stage whose review waits"):
        op.execute(
            """UPDATE task SET needs_you = 1 WHERE id IN
            (SELECT parent_id FROM task WHERE needs_you AND kind IN ('stage', 'review'))"""
        )
    run, last = op.get_bind().exec_driver_sql, 0
    page = "SELECT rowid, details FROM task WHERE rowid > ? AND details IS NOT NULL ORDER BY rowid LIMIT ?"
    while rows := run(page, (last, _PAGE)).all():
        sectioned = [(json.dumps(_in_sections(json.loads(details))), rowid) for rowid, details in rows]
        run("UPDATE task SET details = ? WHERE rowid = ?", sectioned)
        last = rows[-1][0]


def _in_sections(details: dict[str, Any]) -> dict[str, Any]:
    sections: dict[str, dict[str, Any]] = {}
    # `name` and `role` each had two owners. The keys that are in no list above are a stage's.
    rest = "stage" if "position" in details else "notes" if "notes" in details else "review"
    for key, value in details.items():
        if key == "answer":
            sections.setdefault("review", {}).update(value)
        else:
            section, name = _PLACES.get(key, (rest, key))
            sections.setdefault(section, {})[name] = value
    return sections
