from pathlib import Path

import pytest

from agentcal_desktop.domain.errors import Refusal
from agentcal_desktop.services.desktop.terminal import open_terminal, terminal_command
from tests.support.terminal import Witness, stand_in_terminal
from tests.support.waiting import until

AWKWARD = ["$HOME", "a b; touch x", "-e", "'\"", "登录"]


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "it's a $folder 目录"
    path.mkdir()
    return path


async def test_arguments_folder_and_environment_arrive_literally(tmp_path, folder):
    witness = Witness(tmp_path)
    env = {"TERMINAL": str(stand_in_terminal(tmp_path)), "PATH": str(tmp_path), "MARK": "1"}
    open_terminal(folder, [str(witness.program), *AWKWARD], env)
    await until(witness.seen)
    seen = witness.seen()
    assert (seen["cwd"], seen["args"], seen["env"]["MARK"]) == (str(folder), AWKWARD, "1")


async def test_a_known_emulator_is_found_and_runs_the_users_shell(tmp_path, folder):
    witness = Witness(tmp_path)
    stand_in_terminal(tmp_path, "gnome-terminal", "--")
    open_terminal(
        folder, [], {"TERMINAL": "uninstalled", "PATH": str(tmp_path), "SHELL": str(witness.program)}
    )
    await until(witness.seen)
    assert witness.seen()["cwd"] == str(folder)


def test_the_terminal_variable_may_carry_options(tmp_path):
    kitty = stand_in_terminal(tmp_path, "kitty")
    command = terminal_command(tmp_path, ["x"], {"TERMINAL": "kitty -1", "PATH": str(tmp_path)}, "linux")
    assert command[:3] == [str(kitty), "-1", "/bin/sh"]


def test_no_terminal_and_no_folder_are_refused_with_the_reason(tmp_path):
    with pytest.raises(Refusal, match="TERMINAL"):
        open_terminal(tmp_path, [], {"PATH": str(tmp_path)})
    with pytest.raises(Refusal, match="no longer exists"):
        open_terminal(tmp_path / "gone", [], {"PATH": str(tmp_path)})


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_other_platforms_keep_each_argument_apart(platform):
    assert terminal_command(Path("a b"), AWKWARD, {}, platform)[-len(AWKWARD) :] == AWKWARD
