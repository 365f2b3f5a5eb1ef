"""uv, Poetry and pip."""

import re
import shlex
from pathlib import PurePosixPath
from typing import Any

from agentcal_desktop.services.projects.detection.files import Folder, strings, table
from agentcal_desktop.services.projects.detection.parts import PORT, FindProgram, Part, chained, first, inside

MANIFEST = r"pyproject\.toml|setup\.py|requirements\.txt"

_TEST_NAMES = ("test", "tests", "testing")
_DEV_NAMES = ("dev", "develop", "development", "local")
_PYTEST = re.compile(r"(?<![\w.-])pytest", re.IGNORECASE)
_TEST_FILE = r"(?!\.|(.*/)?(node_modules|site-packages)/)(.*/)?(test_[^/]*|[^/]*_test)\.py"
_TOX_REQUIREMENT = re.compile(r"^\s*([A-Za-z][\w.\[\],-]*(?: *[<>=!~]=?[\w.*, <>=!~]+)?)\s*$", re.MULTILINE)


def detect(folder: Folder, find: FindProgram) -> Part | None:
    project = folder.toml("pyproject.toml")
    tools = table(project, "tool")
    if folder.has("uv.lock") or ("uv" in tools and not folder.has("poetry.lock")):
        return _uv(folder, project)
    if folder.has("poetry.lock") or "poetry" in tools:
        return _poetry(folder, project)
    return _pip(folder, project, _interpreter(folder, find))


def _uv(folder: Folder, project: dict[str, Any]) -> Part:
    patterns = strings(table(project, "tool", "uv", "workspace").get("members"))
    inner = [name.rpartition("/")[0] for name in folder.matching(r".+/pyproject\.toml")]
    members = [name for name in inner if any(_is_member(name, pattern) for pattern in patterns)]
    # --frozen, since --locked refuses a lock file that was made against another mirror.
    sync = ["uv", "sync", *["--frozen"] * folder.has("uv.lock"), *["--all-packages"] * bool(members)]
    groups, extras = table(project, "dependency-groups"), table(project, "project", "optional-dependencies")
    defaults = table(project, "tool", "uv").get("default-groups", ["dev"])
    present = list(groups) if defaults == "all" else strings(defaults)
    more_groups = [name for name in _for_tests(groups) if name not in present]
    installed = [groups.get(name) for name in (*present, *more_groups)]
    installed += [
        table(project, "project").get("dependencies"),
        table(project, "tool", "uv").get("dev-dependencies"),
        *(folder.text(f"{name}/pyproject.toml") for name in members),
    ]
    more_extras = _for_tests(extras, has_pytest=_has_pytest(installed))
    sync += [word for name in more_groups for word in ("--group", name)]
    sync += [word for name in more_extras for word in ("--extra", name)]
    declared = _has_pytest([installed, *(extras[name] for name in more_extras)])
    python, places = "uv run --no-sync python", {name: folder.below(name) for name in members}
    check = _check(folder, python, declared)
    if members and "pytest" not in table(project, "tool") and not folder.matching(r"tests?/.*\.py"):
        check = chained(inside(name, _check(place, python, declared)) for name, place in places.items())
    return Part(
        tool="uv",
        setup=chained(
            [
                shlex.join(sync),
                "uv pip install pytest" if _lacks(check, declared) else None,
                _static_files(folder, python),
            ]
        ),
        check=check,
        run=first(inside(name, _run(place, python)) for name, place in ({"": folder} | places).items()),
        is_workspace=bool(members),
    )


def _is_member(name: str, pattern: str) -> bool:
    return PurePosixPath("/", name).match(str(PurePosixPath("/", pattern)))


def _poetry(folder: Folder, project: dict[str, Any]) -> Part:
    poetry = table(project, "tool", "poetry")
    groups = table(project, "dependency-groups") | table(poetry, "group")
    optional = {name: group for name, group in groups.items() if table(group).get("optional")}
    extras = table(poetry, "extras") | table(project, "project", "optional-dependencies")
    install = ["poetry", "install", "--no-interaction"]
    install += [word for name in _for_tests(optional) for word in ("--with", name)]
    install += [word for name in _for_tests(extras) for word in ("--extras", name)]
    name = str(table(project, "project").get("name") or poetry.get("name"))
    module = re.sub(r"\W+", "_", name)
    if not (poetry.get("packages") or folder.matching(rf"(?i)(src/)?{module}(/.*)?\.py")):
        install.append("--no-root")  # Poetry fails on an application that is no package
    declared = _has_pytest([groups, extras, poetry, table(project, "project").get("dependencies")])
    check = _check(folder, "poetry run python", declared)
    # Poetry would otherwise keep an environment for every worktree that there ever was.
    setup = f"POETRY_VIRTUALENVS_IN_PROJECT=true {shlex.join(install)}"
    return Part(
        tool="poetry",
        setup=chained(
            [
                setup,
                "poetry run pip install pytest" if _lacks(check, declared) else None,
                _static_files(folder, "poetry run python"),
            ]
        ),
        check=check,
        run=_run(folder, "poetry run python"),
    )


def _interpreter(folder: Folder, find: FindProgram) -> str:
    version = re.match(r"3\.\d+", folder.text(".python-version"))
    return f"python{version[0]}" if version and find(f"python{version[0]}") else "python3"


def _pip(folder: Folder, project: dict[str, Any], interpreter: str) -> Part | None:
    files = _requirements_files(folder)
    is_package = folder.has("setup.py") or "build-system" in project or ("project" in project and not files)
    groups = table(project, "dependency-groups")
    if not (files or is_package or groups):
        return None
    installed = [*map(folder.text, files), table(project, "project").get("dependencies")]
    wanted = [word for name in _for_tests(groups) for word in ("--group", name)]
    installed += [groups[name] for name in _for_tests(groups)]
    if is_package:
        extras = _extras(folder, project)
        names = _for_tests(extras, has_pytest=_has_pytest(installed))
        installed += [extras[name] for name in names]
        wanted += ["-e", f".[{','.join(names)}]" if names else "."]
    declared = _has_pytest(installed)
    # The environment is activated, since tests call the package's own programs.
    check = _check(folder, ". .venv/bin/activate && python", declared)
    if _lacks(check, declared):
        of_tox = _TOX_REQUIREMENT.findall(folder.ini("tox.ini", "testenv").get("deps", ""))
        wanted += of_tox if _has_pytest(of_tox) else [*of_tox, "pytest"]
    listed = [word for name in files for word in ("-r", name)]
    # pip refuses to mix requirements that have hashes with those that have none.
    has_hashes = any("--hash" in folder.text(name) for name in files)
    installs = [*(["-r", name] for name in files), wanted] if has_hashes else [listed + wanted]
    if "--group" in wanted:
        installs.insert(0, ["pip>=25.1"])
    steps = (f".venv/bin/pip install {shlex.join(words)}" for words in installs if words)
    return Part(
        tool="pip",
        setup=chained([f"{interpreter} -m venv .venv", *steps, _static_files(folder, ".venv/bin/python")]),
        check=check,
        run=_run(folder, ".venv/bin/python"),
    )


def _requirements_files(folder: Folder) -> list[str]:
    main = folder.matching(r"requirements\.txt") or folder.matching(r"requirements/(base|common|main)\.txt")
    others = {}
    for kind in (*_TEST_NAMES, *_DEV_NAMES):
        for name in folder.matching(rf"(requirements[-_./]{kind}|{kind}[-_/]requirements)\.txt")[:1]:
            others[kind] = name
    chosen = _for_tests({kind: folder.text(name) for kind, name in others.items()})
    return [*main[:1], *(others[kind] for kind in chosen)]


def _extras(folder: Folder, project: dict[str, Any]) -> dict[str, Any]:
    script = folder.text("setup.py").partition("extras_require")[2]
    in_script = dict(re.findall(r"""["']?(\w+)["']?\s*[:=]\s*(\[[^\]]*\]|\w+)""", script))
    in_config = folder.ini("setup.cfg", "options.extras_require")
    known = {name: value for name, value in in_script.items() if name in (*_TEST_NAMES, *_DEV_NAMES)}
    return known | in_config | table(project, "project", "optional-dependencies")


def _for_tests(choices: dict[str, Any], *, has_pytest: bool = False) -> list[str]:
    """Picks the groups, extras or files to install: those named for tests, or else one that brings pytest."""
    if named := [name for name in choices if name.lower() in _TEST_NAMES]:
        return named
    if has_pytest:
        return []
    usual = [name for name in choices if name.lower() in _DEV_NAMES]
    return ([name for name in (*usual, *choices) if _has_pytest(choices[name])] or usual)[:1]


def _has_pytest(requirements: object) -> bool:
    return bool(_PYTEST.search(str(requirements).replace("\\n", " ").replace("\\t", " ")))


def _lacks(check: str | None, declared: bool) -> bool:
    return "-m pytest" in (check or "") and not declared


def _static_files(folder: Folder, python: str) -> str | None:
    """Gives `collectstatic` if Django uses a manifest: tests then render no page until it has run."""
    settings = map(folder.text, folder.matching(r".*settings(/base)?\.py"))
    is_needed = folder.has("manage.py") and any("ManifestStaticFilesStorage" in text for text in settings)
    return f"{python} manage.py collectstatic --noinput" if is_needed else None


def _check(folder: Folder, python: str, has_pytest: bool) -> str | None:
    """Gives the test command. pytest also runs tests that were written for unittest."""
    has_tests = bool(folder.matching(_TEST_FILE))
    if folder.has("manage.py") and not (has_pytest and has_tests):
        return f"{python} manage.py test --noinput"
    if has_tests:
        return f"{python} -m pytest"
    return first(f"{python} -m pytest {name}" for name in folder.matching(r"tests?\.py"))


def _run(folder: Folder, python: str) -> str | None:
    if folder.has("manage.py"):
        return f"{python} manage.py runserver {PORT}"
    if named := re.search(r"^FLASK_APP=([\w./:]+)$", folder.text(".flaskenv"), re.MULTILINE):
        return f"{python} -m flask --app {named[1]} run --port {PORT}"
    requirements = "".join(
        map(folder.text, folder.matching(r"pyproject\.toml|setup\..*|requirements.*"))
    ).lower()
    has_uvicorn = re.search(r"uvicorn|fastapi\[(standard|all)", requirements)
    for name in folder.matching(r"(src/)?((?!tests?/|examples?/|docs?/)\w+/)?\w+\.py"):
        source, module = folder.text(name), name.removeprefix("src/").removesuffix(".py").replace("/", ".")
        if has_uvicorn and (
            app := re.search(r"^(\w+)(: \w+)? = (FastAPI|Starlette)\(", source, re.MULTILINE)
        ):
            place = " --app-dir src" if name.startswith("src/") else ""
            return f"{python} -m uvicorn {module}:{app[1]}{place} --port {PORT}"
        if re.search(r"^\w+ = Flask\(", source, re.MULTILINE):
            return f"{python} -m flask --app {name} run --port {PORT}"
        if re.search(r"^import streamlit", source, re.MULTILINE):
            return f"{python} -m streamlit run {name} --server.headless true --server.port {PORT}"
    return None
