"""Confines a command by a policy: bubblewrap on Linux, `sandbox-exec` on macOS."""
