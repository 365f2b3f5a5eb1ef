"""What the person may answer when asked for an approval."""

APPROVE, APPROVE_FOR_TASK, REJECT = "approve", "approve_for_task", "reject"
APPROVE_FOR_PROJECT = "approve_for_project"
