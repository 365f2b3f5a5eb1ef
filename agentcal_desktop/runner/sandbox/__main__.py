"""`python -m agentcal_desktop.runner.sandbox RUN_FOLDER COMMAND...` runs a command under that run's policy."""

import os
import subprocess
import sys
from pathlib import Path

from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.sandbox import probe
from agentcal_desktop.runner.sandbox.confinement import Confinement

if __name__ == "__main__":
    spec = RunFolder(Path(sys.argv[1])).read_spec()
    if problem := probe.problem(os.environ):
        sys.exit(f"The repository's own hooks and MCP servers run only in a sandbox. {problem}")
    with Confinement(spec.policy, sys.argv[2:], Path.cwd(), os.environ) as command:
        sys.exit(subprocess.call(command.argv, env=command.environment))
