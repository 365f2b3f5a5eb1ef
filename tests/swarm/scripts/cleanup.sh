#!/bin/sh
. "$(dirname "$0")/common.sh"
registry clean
echo "Cleaned up."
