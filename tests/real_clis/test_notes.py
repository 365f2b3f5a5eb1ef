import docx

from agentcal_desktop.services.features.sources.inputs import SourceInput
from tests.support.agents import add_project
from tests.support.sources import proposals, tasks_of
from tests.support.waiting import reaches

LINES = ["周会纪要", "待办：修复登录页面的“超时”，周五前完成。", "Then add a {test} for it."]


async def test_codex_splits_a_word_document_in_chinese(engine, real_cli, repo, tmp_path, configure):
    configure(min_free_memory_mb=0, agent_memory_mb=0)
    await add_project(engine, repo)
    cli = real_cli("codex")
    cli.register(engine)
    fix = {"key": "fix", "title": "修复登录超时", "quote": LINES[1]}
    test = {"key": "test", "title": "Test the login", "quote": LINES[2], "depends_on": ["fix"]}
    cli.script(cli.answer({"tasks": [fix, test]}))
    document, folder = docx.Document(), tmp_path / "notes"
    for line in LINES:
        document.add_paragraph(line[:3]).add_run(line[3:]).bold = True
    folder.mkdir()
    document.save(folder / "周会.docx")

    source = SourceInput.parse({"kind": "notes", "folder": str(folder), "interval_min": None})
    await engine.sources.scan(engine.sources.create(source).id)
    (reader,) = tasks_of(engine, "notes").values()
    await reaches(engine, reader, "completed", seconds=120)

    assert "\n".join(LINES) in cli.sent_text(0)
    tasks = tasks_of(engine)
    assert tasks["Test the login"].depends_on == [tasks["修复登录超时"].id]
    assert proposals(engine)["修复登录超时"].data["quote"] == LINES[1]
