# A small swarm: a worktree and a tmux session for each task, and a registry that is rewritten in place.
# The file "convention" says how tasks are named to its scripts: by "id" or by "session".
set -eu
here=$(cd "$(dirname "$0")" && pwd)
convention=$(cat "$here/convention")
registry() { "$(cat "$here/python")" -IS "$here/registry.py" "$@"; }
session_of() { registry session "$convention" "$1" || { echo "Task not found: $1" >&2; exit 1; }; }
registry called "$(basename "$0")" "$@"
