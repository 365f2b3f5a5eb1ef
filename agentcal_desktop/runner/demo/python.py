"""Runs a script of the demo's project in the frozen bundle, which has no `python` to do it."""

import csv
import html
import http.server
import runpy
import sys
import unittest
from pathlib import Path

USED_BY_THE_PROJECT = (csv, html, http.server, unittest)  # the bundle holds only what is imported

if __name__ == "__main__":
    del sys.argv[0]
    sys.path.insert(0, str(Path.cwd()))
    runpy.run_path(sys.argv[0], run_name="__main__")
