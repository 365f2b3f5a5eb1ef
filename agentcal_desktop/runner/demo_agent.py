"""The demo's agent: a `command` agent that needs no account. It writes real files and makes real commits."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any


def main(prompt: str, pace: float) -> None:
    def say(line: str) -> None:
        print(line, flush=True)
        time.sleep(pace)

    title = prompt.partition("\n")[0]
    slug = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:40] or "task"
    say(f"Reading the task: {title}")
    say(
        f"Looking around: {', '.join(sorted(path.name for path in Path().glob('[!.]*'))) or 'an empty folder'}"
    )
    schema = re.search(r"fits this schema[^{]*(\{.*\})", prompt)
    wanted = json.loads(schema[1]) if schema else {}
    required = re.search(r"You must produce these files[^:]*: (.*)", prompt)
    names = required[1].split(", ") if required else [] if wanted else [f"changes/{slug}-{_short_id()}.md"]
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(
            f"# {title}\n\nWritten by the demo agent, which was asked:\n\n{prompt}", "utf-8"
        )
        say(f"Wrote {name}")
    if names and Path(".git").exists():
        subprocess.run(["git", "add", "--", *names], check=True)
        subprocess.run(
            ["git", "commit", "--quiet", "--allow-empty", "--file=-"], input=title.encode(), check=True
        )
    say("Done. A real agent would sum up its work here.")
    if wanted:
        print(json.dumps(_example(wanted, wanted.get("$defs", {}))))


def _short_id() -> str:
    return os.environ.get("AGENTCAL_TASK_ID", "")[:8]


def _example(schema: dict[str, Any], definitions: dict[str, Any], name: str = "") -> Any:
    """Gives the plainest value that fits the schema: the first of each choice, and the fewest items allowed."""
    if "$ref" in schema:
        return _example(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if choices := schema.get("enum"):
        return choices[0]
    if schema.get("type") == "object":
        return {key: _example(part, definitions, key) for key, part in schema["properties"].items()}
    if schema.get("type") == "array":
        return [_example(schema["items"], definitions, name) for _ in range(schema.get("minItems", 0))]
    return {"string": f"Demo {name}", "integer": 10, "boolean": False}.get(schema.get("type", ""))


if __name__ == "__main__":
    main(sys.stdin.buffer.read().decode(), pace=float(sys.argv[1]))
