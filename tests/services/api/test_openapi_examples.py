import asyncio
import os
import re
import shutil
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[3] / "docs" / "api.md"
TOOLS = {name: shutil.which(name) for name in ("bash", "curl", "jq")}


async def test_the_manuals_curl_examples_work(api, home):
    for name, path in TOOLS.items():
        if path is None:
            (pytest.fail if os.environ.get("AGENTCAL_REQUIRE_TOOLS") else pytest.skip)(
                f"{name} is not installed"
            )
        (Path.home() / "bin" / name).symlink_to(path)
    await api("PUT", "/system/config", {"min_free_memory_mb": 0, "agent_memory_mb": 0, "keep_awake": False})
    examples = "".join(re.findall(r"```sh\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    shell = await asyncio.create_subprocess_exec(
        *("bash", "-euo", "pipefail", "-c", examples),
        env=os.environ | {"AGENTCAL_HOME": str(home.root)},
        stdout=asyncio.subprocess.PIPE,
    )
    printed = (await shell.communicate())[0].decode()
    assert shell.returncode == 0, printed
    for expected in ('"reason": "dependency"', '"high"', '"completed_tasks"', "SUMMARY:Say hello"):
        assert expected in printed


async def test_each_path_in_the_manual_exists(api):
    paths = {re.sub(r"\{\w+\}", ":id", path) for path in (await api("GET", "/openapi.json"))["paths"]}
    assert set(re.findall(r"`(?:(?:GET|POST|PUT|DELETE) )+(/[^`]+)`", PAGE.read_text("utf-8"))) <= paths
