import os
from pathlib import Path

import pytest

from agentcal_desktop.domain.config import Config
from agentcal_desktop.domain.errors import Invalid, NotFound
from agentcal_desktop.services.desktop import editors
from tests.support.confined import in_home
from tests.support.terminal import Witness, stand_in_terminal
from tests.support.waiting import until, wait


def found(platform, **more):
    home = os.environ["HOME"]
    listed = editors.installed({"HOME": home, "PATH": f"{home}/bin"} | more, platform)
    return {editor.name: command for editor, command in listed.items() if command[-1].startswith(home)}


def test_editors_are_found_on_the_path_and_in_each_systems_usual_places():
    cursor, zed = in_home("bin/cursor"), in_home(".local/share/flatpak/exports/bin/dev.zed.Zed")
    pycharm = in_home(".local/share/JetBrains/Toolbox/scripts/pycharm")
    assert found("linux") == {"Cursor": [str(cursor)], "Zed": [str(zed)], "PyCharm": [str(pycharm)]}

    bundle = in_home("Applications/Sublime Text.app/Contents").parent
    assert found("darwin")["Sublime Text"] == ["/usr/bin/open", "-a", str(bundle)]

    code = in_home("Local/Programs/Microsoft VS Code/Code.exe")
    goland = [in_home(f"Files/JetBrains/GoLand {year}/bin/goland64.exe") for year in (2025, 2026)]
    on_windows = found("win32", LOCALAPPDATA=f"{Path.home()}/Local", PROGRAMFILES=f"{Path.home()}/Files")
    assert (on_windows["VS Code"], on_windows["GoLand"]) == ([str(code)], [str(goland[1])])
    assert editors.with_folder(["code.cmd"], Path("a&b")) == ["code.cmd", "."]


@pytest.mark.parametrize(
    ("words", "expected"), [("-n", ["-n", "{}"]), ("--dir={path} 'a b'", ["--dir={}", "a b"])]
)
def test_the_folder_is_one_argument_whatever_its_name(tmp_path, words, expected):
    (folder := tmp_path / "it's $(touch ran); a folder").mkdir()
    witness = Witness(tmp_path)
    editors.open_editor(folder, Config(editor_command=f"{witness.program} {words}"), os.environ)
    assert wait(witness.seen)["args"] == [word.format(folder) for word in expected]


@pytest.mark.parametrize("command", ["sh -c 'code {path}'", "code 'open", " "])
def test_a_command_that_would_paste_the_folder_or_cannot_be_read_is_refused(configure, command):
    with pytest.raises(Invalid, match="editor_command"):
        configure(editor_command=command)


async def test_a_shell_opens_in_a_folder_that_is_made_again(engine, bench, tmp_path, configure):
    task, witness = await bench.done("touch a"), Witness(tmp_path)
    await engine.discards.discard(task.id)
    await engine.discards.bring_back(task.id)
    engine.environment |= {"TERMINAL": str(stand_in_terminal(tmp_path)), "SHELL": str(witness.program)}
    await engine.previews.open_shell(task.id)
    assert (await until(witness.seen))["cwd"] == task.worktree_path and Path(task.worktree_path, "a").exists()

    configure(editor="command", editor_command="no-such-editor")
    with pytest.raises(NotFound, match="no-such-editor"):
        await engine.previews.open_editor(task.id)
