#!/bin/sh
read -r _
printf '\033[1;32mworking on %s\033[0m\n' "$1"
while IFS= read -r line; do printf 'heard: %s\n' "$line"; done
