#!/bin/sh
. "$(dirname "$0")/common.sh"
session=$(session_of "$1")
tmux kill-session -t "=$session"
registry kill "$session"
