"""Names for branches and folders, made from titles in any language."""

import re
import unicodedata

BRANCH_PREFIX = "agentcal"


def workspace_name(title: str, task_id: str) -> str:
    """ASCII only, so that it is valid for git and means the same on every file system."""
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:40].strip("-")
    return f"{slug or 'task'}-{task_id[:8]}"


def first_line(text: str) -> str:
    return next((line.strip() for line in text.splitlines() if line.strip()), "")
