"""Makes the real Codex look like an older one: `older_codex.py CODEX…` gives an old version and no `clientId`."""

import json
import re
import subprocess
import sys

with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True) as codex:
    for line in codex.stdout:
        message = json.loads(re.sub(r'("userAgent":"[^/]*/)[\d.]+', r"\g<1>0.120.0", line))
        (message.get("params") or {}).get("item", {}).pop("clientId", None)
        print(json.dumps(message), flush=True)
