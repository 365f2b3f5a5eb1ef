"""npm, pnpm, Yarn and Bun."""

import re
from dataclasses import dataclass
from typing import Any

from agentcal_desktop.services.projects.detection.files import Folder, table
from agentcal_desktop.services.projects.detection.parts import (
    PORT,
    FindProgram,
    Part,
    first,
    inner_folders,
    inside,
)

MANIFEST = r"package\.json"

_LOCK_FILES = {
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_TESTS = ("test", "test:ci", "test:run", "test:unit")
_OTHER_CHECKS = ("check", "typecheck", "type-check", "build", "lint")
# npm's placeholder and its like, and tests that need a browser to be installed first.
_NO_CHECK = re.compile(
    r"""no test specified|^(echo\b[^&;|]*|true|exit \d)(\s*(&&|;)\s*exit \d)?$|\b(playwright|cypress) """
)
_WATCHES = re.compile(
    r"--watch(All)?(?![\w-]|[= ]false)|\b(vitest (watch|dev)|nodemon)\b|\b(mocha|tsc)\b.* -w\b"
)
_DELEGATES = re.compile(r"--filter|--recursive|\bpnpm -r\b|workspace|\b(turbo|lerna|nx) ")
_REWRITES = re.compile(r"--(fix|write)\b")
_TAKES_PORT_OPTION = re.compile(
    r"(^|\s)(vite( dev| serve)?(?=$| -)|(next|astro|nuxt|nuxi|wrangler|react-router|vitepress|rsbuild) dev"
    r"|next$|remix vite:dev|(ng|vue-cli-service|webpack) serve|webpack-dev-server|gatsby develop"
    r"|docusaurus start|parcel(?! build| watch))(?![\w-])"
)
_READS_PORT = {"express", "fastify", "koa", "hono", "@hapi/hapi", "@nestjs/core", "react-scripts"}


@dataclass(frozen=True)
class _Manager:
    name: str
    program: str
    install: str
    test_all: str  # the arguments that test each package of a workspace

    def script(self, name: str, options: str = "") -> str:
        words = "test" if name == "test" and self.name != "bun" else f"run {name}"
        separator = " --" if self.name == "npm" else ""
        return f"{self.program} {words}{f'{separator} {options}' if options else ''}"


def detect(folder: Folder, find: FindProgram) -> Part | None:
    if not folder.has("package.json"):
        return None
    package = folder.json("package.json")
    manager = _manager(folder, package, find)
    is_workspace = bool(package.get("workspaces")) or "packages:" in folder.text("pnpm-workspace.yaml")
    members = inner_folders(folder, MANIFEST) if is_workspace else []
    of_members = [text for one in members if (text := _in_full(_scripts(one.json("package.json")), "test"))]
    if all(map(_is_check, of_members)):
        check = _test(package, manager) or (f"{manager.program} {manager.test_all}" if of_members else None)
    else:
        check = None if _DELEGATES.search(_scripts(package).get("test", "")) else _test(package, manager)
    check = check or _other_check(package, manager)
    runs = (
        inside(place.path.removeprefix(folder.path).lstrip("/"), _run(place.json("package.json"), manager))
        for place in (folder, *members)
    )
    return Part(
        tool=manager.name,
        setup=f"{manager.program} {manager.install}",
        check=check and f"CI=true {check}",  # most test runners then run once instead of watching
        run=first(runs),
        is_workspace=is_workspace,
    )


def _manager(folder: Folder, package: dict[str, Any], find: FindProgram) -> _Manager:
    """Picks the package manager. If it is not installed, npx fetches it from the user's own registry."""
    pinned = re.match(r"(npm|pnpm|yarn|bun)@(\d[\w.-]*)", str(package.get("packageManager")))
    locked = [name for name, files in _LOCK_FILES.items() if folder.has(*files)]
    usual = "pnpm" if folder.has("pnpm-workspace.yaml") else "npm"
    name, version = pinned.groups() if pinned else (first(locked) or usual, "")
    has_lock, installed = name in locked, find(name)
    if name == "npm":
        install = "ci" if has_lock else "install --no-package-lock"
        return _Manager(name, name, install, "test --workspaces --if-present")
    program = name if installed else f"npx --yes {name}{f'@{version}' if version else ''}"
    install = "install --frozen-lockfile" if has_lock else "install --no-lockfile"
    if name == "pnpm":
        return _Manager(name, program, install, "--recursive --if-present run test")
    if name == "bun":
        return _Manager(name, program, install if has_lock else "install --no-save", "run --filter '*' test")
    is_berry = folder.has(".yarnrc.yml") or "\n__metadata:" in folder.text("yarn.lock")
    if version.startswith("1.") or not (version or is_berry):
        return _Manager(
            name, program, f"{install} --non-interactive", "exec -- npm test --workspaces --if-present"
        )
    if "yarnPath:" in folder.text(".yarnrc.yml"):  # any Yarn hands over to the repository's own Yarn
        program = name if installed else "npx --yes yarn@1"
    elif not (version and "corepack" in (installed or "")):
        program = f"npx --yes --package @yarnpkg/cli-dist{f'@{version}' if version else ''} yarn"
    install = "install --immutable" if has_lock else "install --no-immutable"
    return _Manager(name, program, install, "workspaces foreach --all run test")


def _scripts(package: dict[str, Any]) -> dict[str, str]:
    return {name: text.strip() for name, text in table(package, "scripts").items() if isinstance(text, str)}


def _in_full(scripts: dict[str, str], name: str) -> str:
    """Gives a script with the scripts that it calls written out."""
    text = scripts.get(name, "")
    for _ in range(3):
        text = re.sub(
            r"\b(?:npm|pnpm|yarn|bun)(?: run)? ([\w:-]+)", lambda call: scripts.get(call[1], call[0]), text
        )[:10_000]
    return text


def _last_command(script: str) -> str:
    """Gives a script's last command, which receives any options that are added to the script."""
    return re.split(r"&&|;|\|", script)[-1].strip()


def _is_check(script: str) -> bool:
    return bool(script) and not (_NO_CHECK.search(script) or _WATCHES.search(script))


def _test(package: dict[str, Any], manager: _Manager) -> str | None:
    scripts = _scripts(package)
    last = _last_command(scripts.get("test", ""))
    if re.search(r"\bng test\b", last):
        return manager.script("test", "--watch=false")
    if "karma start" in last:
        return manager.script("test", "--single-run")
    if name := first(name for name in _TESTS if _is_check(_in_full(scripts, name))):
        return manager.script(name)
    if re.search(r"\bvitest\b", last):
        return manager.script("test", "--run")
    if re.search(r"\b(jest|react-scripts test)\b", last):
        return manager.script("test", "--watch=false --watchAll=false")
    return None


def _other_check(package: dict[str, Any], manager: _Manager) -> str | None:
    texts = {name: _in_full(_scripts(package), name) for name in _OTHER_CHECKS}
    if _DELEGATES.search(texts["lint"]):  # whether the packages' own scripts rewrite files is not seen here
        del texts["lint"]
    return first(
        manager.script(name) for name, text in texts.items() if _is_check(text) and not _REWRITES.search(text)
    )


def _run(package: dict[str, Any], manager: _Manager) -> str | None:
    scripts = _scripts(package)
    names = [name for name in ("dev", "start:dev", "start", "serve", "develop") if name in scripts]
    for name in names:
        if _TAKES_PORT_OPTION.search(_last_command(scripts[name])):
            quiet = "BROWSER=none " if "--open" in scripts[name] else ""
            return quiet + manager.script(name, f"--port {PORT}")
    is_app = not _READS_PORT.isdisjoint(table(package, "dependencies"))
    if not (is_app or "react-scripts" in table(package, "devDependencies")):
        return None
    return first(
        f"{'BROWSER=none ' * ('react-scripts' in scripts[name])}PORT={PORT} {manager.script(name)}"
        for name in names
        if not re.search(r"\bPORT=", scripts[name])
    )
