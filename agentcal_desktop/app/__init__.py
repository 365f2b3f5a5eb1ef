"""Wires the window to the engine."""

import builtins

import PySide6.QtCore  # noqa: F401

# For `__feature__`, which nothing here uses, PySide reads and keeps the source of every module that is
# imported after it. That costs a fifth of the launch, and 30 MB.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
