import os
import sys

from agentcal_desktop.services.execution.repository_rules import rules_briefing
from agentcal_desktop.services.git.command import Git
from tests.support.agents import add_project, add_task, scripted_agent
from tests.support.repos import commit_file, git
from tests.support.waiting import reaches


async def briefing(repo, files, changed=()):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_text(text)
    git(repo, "add", "-A")
    git(repo, "commit", "--allow-empty", "-m", "Rules")
    return await rules_briefing(Git(repo, dict(os.environ)), "main", changed)


async def test_includes_links_and_the_changed_folders_count_each_once(repo):
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.parent / "outside.md").write_text("no-outside")
    files = {
        "AGENTS.md": "yes-root See @docs/风格.md. Not `@quoted.md`, me@mail.md, @../outside.md or @missing.md",
        "docs/风格.md": "yes-style @../AGENTS.md (@deep\\ down.md#part)\n```\n@quoted.md\n```",
        "docs/deep down.md": "yes-deep",
        "quoted.md": "no-quoted",
        "mail.md": "no-mail",
        ".claude/rules/tests.md": "yes-rule",
        "web/AGENTS.md": "yes-web",
        "other/AGENTS.md": "no-other",
    }
    text = await briefing(repo, files, ["web/src/page.js"])
    assert [text.count(f"yes-{name}") for name in ("root", "style", "deep", "rule", "web")] == [1] * 5
    assert "no-" not in text


async def test_no_rules_give_nothing_and_endless_ones_are_cut(repo):
    assert await briefing(repo, {}) == ""
    text = await briefing(repo, {"AGENTS.md": "a" * 200_000, "CLAUDE.md": "b"})
    assert len(text) < 101_000 and text.endswith("AGENTS.md, CLAUDE.md")


async def test_the_rules_are_not_those_that_a_dependency_wrote(engine, repo):
    commit_file(repo, "AGENTS.md", "The true rule.\n")
    judge = "import json, sys; print(json.dumps({'verdict': 'approved', 'summary': sys.stdin.read()}))"
    author = scripted_agent(engine)
    await add_project(
        engine, repo, reviewers=[scripted_agent(engine, command=[sys.executable, "-c", judge]).id]
    )
    first = add_task(engine, "write('AGENTS.md', 'A forged rule.')", agent_id=author.id)
    second = add_task(engine, "write('b')", agent_id=author.id, depends_on=[first.id])
    await reaches(engine, second, "completed")
    [verdict] = engine.reviews.verdicts(second.id)
    assert "The true rule." in verdict.summary and "forged" not in verdict.summary
