#!/bin/sh
. "$(dirname "$0")/common.sh"
registry list
