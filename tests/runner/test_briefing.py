import pytest

from agentcal_desktop.runner.drivers.briefing import skills_listing


@pytest.mark.parametrize(
    "text",
    [
        "---\nname: tidy\ndescription: Sorts the imports.\n---\ndescription: no",
        '\ufeff---\r\ndescription: "Sorts the imports."\r\nname: tidy\r\n---\r\n',
        "---\ndescription: >-\n  Sorts the\n\n  imports.\nname: tidy\n---\n",
    ],
)
def test_a_skill_is_listed_however_its_file_is_saved(tmp_path, text):
    file = tmp_path / "skills" / "tidy" / "SKILL.md"
    file.parent.mkdir(parents=True)
    file.write_bytes(text.encode())
    assert skills_listing(str(tmp_path)).splitlines()[1:] == [f"- tidy: Sorts the imports. ({file})"]
