"""What a real swarm does with jq."""

import json
import sys
from pathlib import Path

here = Path(__file__).parent
file = here / "active-tasks.json"
verb, *given = sys.argv[1:]
if verb == "called":
    with (here / "calls.jsonl").open("a") as calls:
        calls.write(json.dumps(given) + "\n")
    sys.exit()
records = json.loads(file.read_text()) if file.exists() else []
if verb == "session":
    found = [record["session"] for record in records if record[given[0]] == given[1]]
    sys.stdout.write("".join(found))
    sys.exit(not found)
if verb == "list":
    sys.stdout.writelines(f"{record['id']} {record['status']}\n" for record in records)
    sys.exit()
if verb == "add":
    records.append(dict(zip(given[::2], given[1::2], strict=True)))
elif verb == "kill":
    next(record for record in records if record["session"] == given[0])["status"] = "killed"
elif verb == "clean":
    records = [record for record in records if record["status"] == "running"]
file.write_text(json.dumps(records))
