"""Finished work in each state of landing, made by real agents in a real repository."""

import sys

from tests.support.agents import add_task
from tests.support.waiting import reaches, until

# Fails where a.txt and b.txt meet. Given a file's path, it first waits for as long as that file exists.
_CHECK = """
import os, sys, time
while sys.argv[1:] and os.path.exists(sys.argv[1]):
    time.sleep(0.01)
if os.path.exists("broken") or (os.path.exists("a.txt") and os.path.exists("b.txt")):
    sys.exit("".join(f"tests/test_shop.py::test_{n} passed\\n" for n in range(60)) + "<b>1 failed</b>")
"""


def check_command(*brake):
    return [sys.executable, "-S", "-c", _CHECK, *map(str, brake)]


async def lands_as(engine, task, landing):
    await until(lambda: engine.tasks.get(task.id).landing == landing)
    return engine.tasks.get(task.id)


async def wrote(engine, name, text="new", landing="ready", **fields):
    task = add_task(engine, f"write({name!r}, {text!r})", **{"title": f"Write {name}"} | fields)
    return await lands_as(engine, await reaches(engine, task, "completed"), landing)
