"""A stand-in terminal emulator, and a program that notes how it was started."""

import json
import sys


def stand_in_terminal(folder, name="my terminal", separator="-e"):
    """Starts in / as some emulators do, then runs the words after `separator`."""
    path = folder / name
    path.write_text(
        f'#!/bin/sh\ncd /\nwhile [ "$1" != "{separator}" ]; do shift || exit; done\nshift\nexec "$@"\n'
    )
    path.chmod(0o755)
    return path


class Witness:
    def __init__(self, folder, only_in=None):
        self._notes = folder / "witness.json"
        self.program = folder / "witness"
        self.program.write_text(
            f"#!{sys.executable}\n"
            "import json, os, pathlib, sys\n"
            f"if {str(only_in or '')!r} not in ('', os.getcwd()): sys.exit(1)\n"
            f"notes = pathlib.Path({str(self._notes)!r})\n"
            "draft = notes.with_suffix('.tmp')\n"
            "seen = {'cwd': os.getcwd(), 'args': sys.argv[1:], 'env': dict(os.environ)}\n"
            "draft.write_text(json.dumps(seen))\n"
            "draft.rename(notes)\n"
        )
        self.program.chmod(0o755)

    def seen(self):
        return json.loads(self._notes.read_text()) if self._notes.exists() else None
