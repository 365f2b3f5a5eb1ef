import pytest

from agentcal_desktop.domain.questions import closing_question

BOTH = ["Postgres", "SQLite"]


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("Postgres or SQLite?", []),
        ("I read the code.\r\n\r\nPostgres or SQLite?\r\n", []),
        ("用 Postgres 还是 SQLite？", []),
        ("用哪个数据库?请告诉我。", []),
        ("Postgres ou SQLite ?", []),
        ("**Postgres or SQLite?**", []),
        ("> _Postgres or SQLite?_ 🤔\n\n---", []),
        ("## Should I use `pg` or `sqlite3`?", []),
        ('Do you mean "users"?!', []),
        ("Shall I follow https://example.com/a?b=1?", []),
        ("Postgres or SQLite? (The second needs no server.)", []),
        ("Postgres or SQLite? Let me know, and I’ll start.", []),
        ("Postgres or SQLite?\n\nOnce you choose, the rest is quick.", []),
        ("Postgres or SQLite?\n\nAnything else?", []),
        ("The bug is in the parser. Want me to fix it?", []),
        ("Shall I run this?\n\n```sh\nrm -r build\n```", []),
        ("Which one?\n\n- Postgres\n- SQLite", BOTH),
        (
            "Which one?\n1. **Postgres**\n   It needs a server.\n   - a big one\n2. `SQLite`\n\nI recommend 2.",
            BOTH,
        ),
        ("Which one? The choices:\n\n**A)** Postgres\n**B)** SQLite", BOTH),
        ("Which one?\n\n**Option 1:** Postgres\n\n**Option 2:** SQLite", BOTH),
        ("**用哪个数据库？**\n\n1、Postgres\n2、SQLite\n\n请选择。", BOTH),
        ("Which one?\n\n| Name | Server |\n|---|---|\n| Postgres | yes |", []),
        ("Which one?\n" + "".join(f"- db{number}\n" for number in range(9)), []),
        ("Two things:\n\n1. Which port?\n2. Which database?\n   - Postgres\n   - SQLite", []),
    ],
)
def test_a_question_is_found_with_its_choices(message, options):
    assert closing_question(message) == (message.strip(), options)


@pytest.mark.parametrize(
    "message",
    [
        "",
        "Nothing needed changing.",
        "Is it safe? Yes, the lock covers it.",
        "Is it safe?\n\nYes, the lock covers it.",
        "**Why is it slow?**\n\n- There is no index\n- The cache is off",
        "Found:\n- two unused imports\n- one typo",
        "The pattern is `colou?`",
        "See https://example.com/search?#top",
        "It reads user?.name",
        "?? notes.txt",
        "The query:\n\n```sql\nSELECT 1 WHERE id = ?\n```",
        "It has 14 routes. Want me to do more?",
        "It has 14 routes.\n\nIs there anything else I can help with?",
        "共有 14 个路由。还有什么需要帮忙的吗？",
    ],
)
def test_a_report_is_no_question(message):
    assert closing_question(message) is None


def test_a_long_message_is_cut_at_its_start():
    text, _ = closing_question("Read. " * 100_000 + "Postgres or SQLite?")
    assert len(text) < 5000 and text.endswith("Postgres or SQLite?")
