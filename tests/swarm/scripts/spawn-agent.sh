#!/bin/sh
. "$(dirname "$0")/common.sh"
id="task-$$"
session="sw-$id"
worktree="$here/worktrees/$id"
git worktree add -q -b "swarm/$id" "$worktree"
tmux new-session -d -s "$session" -c "$worktree" "$here/agent.sh" "$id"
if [ "$convention" = id ]; then
    mkdir -p "$here/logs"
    tmux pipe-pane -t "=$session:" "cat >> '$here/logs/$id.log'"
fi
tmux send-keys -t "=$session:" Enter
registry add id "$id" description "$1" agent "$2" session "$session" branch "swarm/$id" \
    worktree "$worktree" status running created_at "$(date -u +%Y-%m-%dT%H:%M:%SZ)"
while [ -e "$here/linger" ]; do sleep 0.05; done
if [ "$convention" = id ]; then
    printf 'task_id: %s\nsession: %s\nbranch: swarm/%s\nlog: %s\n' "$id" "$session" "$id" "$here/logs/$id.log"
else
    printf '\033[32mSession:\033[0m %s\n' "$session"
fi
