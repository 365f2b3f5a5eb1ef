"""Cargo, Go and make. A program counts as a server only if its source reads the variable PORT."""

import re
import shlex

from agentcal_desktop.services.projects.detection.files import Folder, table
from agentcal_desktop.services.projects.detection.parts import PORT, FindProgram, Part, first

CARGO_MANIFEST = r"Cargo\.toml"
GO_MANIFEST = r"go\.mod"


def detect_cargo(folder: Folder, find: FindProgram) -> Part | None:
    if not folder.has("Cargo.toml"):
        return None
    manifest, locked = folder.toml("Cargo.toml"), " --locked" if folder.has("Cargo.lock") else ""
    is_workspace = "workspace" in manifest
    everything = (
        " --workspace" if is_workspace and "default-members" not in table(manifest, "workspace") else ""
    )
    variable = "PORT" if '"PORT"' in folder.text("src/main.rs") else None
    if "rocket" in table(manifest, "dependencies") and folder.has("src/main.rs"):
        variable = variable or "ROCKET_PORT"
    # The tests of a Python extension do not link by themselves.
    verb = "check" if "extension-module" in folder.text("Cargo.toml") else "test"
    return Part(
        tool="cargo",
        setup=f"cargo fetch{locked}",
        check=f"cargo {verb}{everything}{locked}",
        run=variable and f"{variable}={PORT} cargo run{locked}",
        is_workspace=is_workspace,
    )


def detect_go(folder: Folder, find: FindProgram) -> Part | None:
    if not folder.has("go.mod", "go.work"):
        return None
    used = re.findall(r"^\s*(?:use\s+)?(\.(?:/[\w./-]*)?)\s*(?://.*)?$", folder.text("go.work"), re.MULTILINE)
    packages = shlex.join(f"{module.rstrip('/')}/..." for module in used or ["."])
    mains = [name for name in folder.matching(r"(cmd/[\w-]+/)?main\.go") if '"PORT"' in folder.text(name)]
    places = (f"./{name}".rpartition("/")[0] for name in mains)
    return Part(
        tool="go",
        setup=None if folder.has("vendor/modules.txt") else "go mod download",
        check=f"go test {packages}",
        run=first(f"PORT={PORT} go run {place}" for place in places),
        is_workspace=bool(used),
    )


def detect_make(folder: Folder) -> Part | None:
    """Detects make targets. `install` is never the set-up: by custom it installs the product system-wide."""
    if not (text := first(map(folder.text, ("GNUmakefile", "makefile", "Makefile")))):
        return None
    rules = re.findall(r"^([\w][\w ./-]*)::?(?![:=])", text, re.MULTILINE)
    targets = {target for rule in rules for target in rule.split()}

    def command(*names: str) -> str | None:
        return first(f"make {name}" for name in names if name in targets)

    run = command("dev", "serve", "run", "start") if re.search(r"\$[({]PORT[)}]", text) else None
    return Part(
        tool="make",
        setup=command("setup", "deps", "bootstrap"),
        check=command("test", "tests", "check", "all", "build"),
        run=run and f"{run} PORT={PORT}",
    )
