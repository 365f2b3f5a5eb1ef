import asyncio
import json
import os
import shutil

import pytest

from agentcal_desktop.services.git.command import Git
from agentcal_desktop.services.projects.detection.suggestion import suggest
from tests.support.repos import commit_files, git

PORT = "$AGENTCAL_PORT"
VENV = "python3 -m venv .venv && .venv/bin/pip install"
PYTEST = ". .venv/bin/activate && python -m pytest"
UV_PYTEST = "uv run --no-sync python -m pytest"
POETRY = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction"
TESTS = {"tests/test_it.py": ""}


def package(more=None, **scripts):
    return json.dumps(
        {"scripts": {name.replace("_", ":"): text for name, text in scripts.items()}} | (more or {})
    )


@pytest.fixture
def detected(repo, tmp_path):
    """Gives the three commands for these files, on a computer that has only git and these programs."""

    async def detect(files, *programs):
        commit_files(repo, files)
        (folder := tmp_path / "bin").mkdir()
        for name in ("git", *programs):
            (folder / name).symlink_to(shutil.which("git"))
        found = await suggest(Git(repo, {"PATH": str(folder)}), "main")
        return found.setup_command, found.check_command, found.run_command

    return detect


PYTHON = {
    "uv with a test group": (
        {"uv.lock": "", "pyproject.toml": '[dependency-groups]\ndev=["ruff"]\ntest=["pytest"]\ndocs=["x"]'}
        | TESTS,
        ("uv sync --frozen --group test", UV_PYTEST, None),
    ),
    "uv with pytest in an extra, and no lock": (
        {"pyproject.toml": '[tool.uv]\n[project.optional-dependencies]\ngpu=["x"]\nqa=["pytest>=8"]'} | TESTS,
        ("uv sync --extra qa", UV_PYTEST, None),
    ),
    "uv without pytest": (
        {"uv.lock": "", "pyproject.toml": "[tool.pytest.ini_options]"} | TESTS,
        ("uv sync --frozen && uv pip install pytest", UV_PYTEST, None),
    ),
    "a uv workspace": (
        {
            "uv.lock": "",
            "pyproject.toml": '[tool.uv.workspace]\nmembers=["apps/*"]',
            "apps/api/pyproject.toml": 'dependencies=["fastapi[standard]", "pytest"]',
            "apps/api/app/main.py": "api = FastAPI()",
            "apps/api/tests/test_it.py": "",
        },
        (
            "uv sync --frozen --all-packages",
            f"(cd apps/api && {UV_PYTEST})",
            f"(cd apps/api && uv run --no-sync python -m uvicorn app.main:api --port {PORT})",
        ),
    ),
    "a Poetry package": (
        {
            "pyproject.toml": '[tool.poetry]\nname="a-b"\n[tool.poetry.group.test]\noptional=true\n'
            'dependencies={pytest="*"}',
            "a_b/__init__.py": "",
        }
        | TESTS,
        (f"{POETRY} --with test", "poetry run python -m pytest", None),
    ),
    "a Poetry application": (
        {"poetry.lock": "", "pyproject.toml": '[tool.poetry]\nname="shop"', "manage.py": ""},
        (
            f"{POETRY} --no-root",
            "poetry run python manage.py test --noinput",
            f"poetry run python manage.py runserver {PORT}",
        ),
    ),
    "requirements saved by PowerShell": (
        {
            "requirements.txt": "flask\r\n",
            "requirements-dev.txt": "ruff\r\npytest\r\n".encode("utf-16"),
            "app.py": "\ufeffapp = Flask(__name__)\r\n",
        }
        | TESTS,
        (
            f"{VENV} -r requirements.txt -r requirements-dev.txt",
            PYTEST,
            f".venv/bin/python -m flask --app app.py run --port {PORT}",
        ),
    ),
    "Django with a manifest of static files": (
        {"requirements.txt": "", "manage.py": "", "shop/settings.py": "CompressedManifestStaticFilesStorage"},
        (
            f"{VENV} -r requirements.txt && .venv/bin/python manage.py collectstatic --noinput",
            ". .venv/bin/activate && python manage.py test --noinput",
            f".venv/bin/python manage.py runserver {PORT}",
        ),
    ),
    "extras in setup.py": (
        {"setup.py": "setup(extras_require={'docs': ['x'], 'testing': ['pytest']})"} | TESTS,
        (f"{VENV} -e '.[testing]'", PYTEST, None),
    ),
    "test dependencies in tox.ini": (
        {"setup.py": "", "tox.ini": "[testenv]\ndeps =\n  mock>=4\n  py27: six\n  pytest-cov"} | TESTS,
        (f"{VENV} -e . 'mock>=4' pytest-cov", PYTEST, None),
    ),
    "pip with hashes and a group": (
        {"requirements.txt": "a==1 --hash=sha256:0", "pyproject.toml": '[dependency-groups]\ntest=["pytest"]'}
        | TESTS,
        (
            f"{VENV} 'pip>=25.1' && .venv/bin/pip install -r requirements.txt && .venv/bin/pip install --group test",
            PYTEST,
            None,
        ),
    ),
}
NODE = {
    "npm's placeholder": (
        {"package.json": package(test='echo "Error: no test specified" && exit 1')},
        ("npm install --no-package-lock", None, None),
    ),
    "Vite, saved with a mark": (
        {"package.json": "\ufeff" + package(dev="vite --open", build="vite build"), "package-lock.json": ""},
        ("npm ci", "CI=true npm run build", f"BROWSER=none npm run dev -- --port {PORT}"),
    ),
    "a test that watches through another script": (
        {
            "package.json": package(test="npm run w", w="mocha --watch", test_ci="mocha"),
            "package-lock.json": "",
        },
        ("npm ci", "CI=true npm run test:ci", None),
    ),
    "Jest that watches, and Express": (
        {
            "package.json": package(
                {"dependencies": {"express": "5"}}, test="jest --watchAll", start="node ."
            ),
            "package-lock.json": "",
        },
        ("npm ci", "CI=true npm test -- --watch=false --watchAll=false", f"PORT={PORT} npm run start"),
    ),
    "a lint that rewrites, and a dev that is no server": (
        {"package.json": package(lint="eslint --fix .", dev="vitest"), "package-lock.json": ""},
        ("npm ci", None, None),
    ),
    "packageManager beside a stale lock": (
        {
            "package.json": package({"packageManager": "pnpm@9.1.0+sha512.0"}, test="vitest"),
            "package-lock.json": "",
        },
        ("npx --yes pnpm@9.1.0 install --no-lockfile", "CI=true npx --yes pnpm@9.1.0 test", None),
    ),
    "Yarn classic": (
        {"package.json": package(test="jest", dev="next dev"), "yarn.lock": "# yarn lockfile v1"},
        (
            "yarn install --frozen-lockfile --non-interactive",
            "CI=true yarn test",
            f"yarn run dev --port {PORT}",
        ),
    ),
    "Yarn berry in the repository": (
        {"package.json": package(), "yarn.lock": "", ".yarnrc.yml": "yarnPath: .yarn/y.cjs"},
        ("yarn install --immutable", None, None),
    ),
    "Yarn berry where classic is installed": (
        {"package.json": package({"packageManager": "yarn@4.1.0"}), "yarn.lock": ""},
        ("npx --yes --package @yarnpkg/cli-dist@4.1.0 yarn install --immutable", None, None),
    ),
    "workspaces": (
        {
            "package.json": package({"workspaces": ["apps/*"]}),
            "package-lock.json": "",
            "apps/web/package.json": package(test="vitest", dev="astro dev"),
        },
        (
            "npm ci",
            "CI=true npm test --workspaces --if-present",
            f"(cd apps/web && npm run dev -- --port {PORT})",
        ),
    ),
}
OTHERS = {
    "nothing known": ({"pyproject.toml": "[tool.ruff]", "docs/requirements.txt": "x"}, (None, None, None)),
    "a Cargo workspace": (
        {"Cargo.toml": "[workspace]", "Cargo.lock": "", "a/Cargo.toml": "", "src/main.rs": 'var("PORT")'},
        ("cargo fetch --locked", "cargo test --workspace --locked", f"PORT={PORT} cargo run --locked"),
    ),
    "Go beside a Makefile": (
        {"go.mod": "", "cmd/api/main.go": 'os.Getenv("PORT")', "Makefile": "test:\n\tgotestsum"},
        ("go mod download", "go test ./...", f"PORT={PORT} go run ./cmd/api"),
    ),
    "a Go workspace": (
        {"go.work": "go 1.22\nuse (\n\t./a\n\t./b // two\n)", "a/go.mod": "", "b/go.mod": ""},
        ("go mod download", "go test ./a/... ./b/...", None),
    ),
    "make": (
        {"Makefile": "test := x\r\ninstall deps: a\r\ncheck:\r\nserve:\r\n\t./a $(PORT)\r\n"},
        ("make deps", "make check", f"make serve PORT={PORT}"),
    ),
    "two languages in two folders": (
        {
            "api/Cargo.toml": "",
            "my web/package.json": package(test="vitest"),
            "my web/package-lock.json": "",
            "examples/one/package.json": package(test="x"),
        },
        (
            "(cd 'my web' && npm ci) && (cd api && cargo fetch)",
            "(cd 'my web' && CI=true npm test) && (cd api && cargo test)",
            None,
        ),
    ),
}
CASES = PYTHON | NODE | OTHERS


@pytest.mark.parametrize(("files", "commands"), CASES.values(), ids=CASES)
async def test_commands_are_suggested(detected, files, commands):
    assert await detected(files, "yarn") == commands


@pytest.mark.parametrize(
    ("package_json", "pyproject"),
    [
        ("{", "[project"),
        (b"\xff\x00\xfe", b"\xff\xfe\x00"),
        ("[" * 100_000, "a = " + "[" * 100_000),
        (
            '{"scripts": [1], "packageManager": 3, "dependencies": 1}',
            "tool = 1\nproject = []\ndependency-groups = 2",
        ),
        (
            '{"scripts": {"test": null, "a": "npm run a"}}',
            '[tool.uv]\ndefault-groups = 1\nworkspace.members = ["", 1]',
        ),
    ],
    ids=["cut short", "binary", "too deep", "wrong tables", "wrong values"],
)
async def test_a_broken_manifest_still_names_its_tool(detected, package_json, pyproject):
    files = {"package.json": package_json, "pyproject.toml": pyproject, "uv.lock": "", "a/pyproject.toml": ""}
    assert await detected(files) == ("uv sync --frozen && npm install --no-package-lock", None, None)


async def test_a_folders_name_is_never_run(detected, repo):
    _, check, _ = await detected({"-a $(touch made) 'b'/go.mod": ""})
    script = check.replace("go test ./...", "test -f go.mod")
    shell = await asyncio.create_subprocess_exec("sh", "-c", script, cwd=repo, env={"PATH": os.defpath})
    assert await shell.wait() == 0 and not (repo / "made").exists()


async def test_the_api_reads_the_base_branch_and_fills_nothing_in(api, repo):
    commit_files(repo, {"Cargo.toml": ""})
    git(repo, "checkout", "-qb", "other")
    commit_files(repo, {"go.mod": ""})
    (repo / "package.json").write_text("{}")
    assert await api("POST", "/projects/detect", {"path": str(repo)}) == {
        "base_branch": "main",
        "tools": ["cargo"],
        "setup_command": "cargo fetch",
        "check_command": "cargo test",
        "run_command": None,
    }
    other = await api("POST", "/projects/detect", {"path": str(repo), "base_branch": "other"})
    assert other["tools"] == ["cargo", "go"]
    for body in ({}, {"path": str(repo.parent)}, {"path": str(repo), "base_branch": "absent"}):
        await api("POST", "/projects/detect", body, expect=400)
    assert (await api.send("POST", "/projects/detect", {"path": str(repo)}, token=False)).status in (401, 403)
    assert (await api("POST", "/projects", {"path": str(repo)}))["setup_command"] is None
