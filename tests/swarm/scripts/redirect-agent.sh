#!/bin/sh
. "$(dirname "$0")/common.sh"
session=$(session_of "$1")
tmux send-keys -t "=$session:" -l -- "$2"
tmux send-keys -t "=$session:" Enter
