"""`python -m agentcal_desktop.runner.sandbox RUN_FOLDER COMMAND...` runs a command under that run's policy."""

import json
import os
import subprocess
import sys
from pathlib import Path

from agentcal_desktop.runner.sandbox import probe
from agentcal_desktop.runner.sandbox.confinement import Confinement
from agentcal_desktop.runner.sandbox.policy import Policy

if __name__ == "__main__":
    stored = json.loads(Path(sys.argv[1], "spec.json").read_bytes()).get("policy")
    policy = stored and Policy.of(stored)
    if problem := probe.problem(os.environ):
        sys.exit(f"The repository's own hooks and MCP servers run only in a sandbox. {problem}")
    with Confinement(policy, sys.argv[2:], Path.cwd(), os.environ) as command:
        sys.exit(subprocess.call(command.argv, env=command.environment))
