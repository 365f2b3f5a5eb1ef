def test_a_schedule_is_added_switched_run_and_removed(cli, running):
    cli(
        "schedule",
        "add",
        "Audit",
        "0 9 1 1 *",
        "--timezone",
        "Asia/Shanghai",
        "--scratch",
        "-d",
        "pass\n# end",
    )
    cli("schedule", "add", "Pulse", "--every", 3600, "--disabled")
    table = cli("schedule", "ls").stdout
    assert all(words in table for words in ("0 9 1 1 *", "Asia/Shanghai", "every 3600 s", "disabled"))
    assert not cli.json("schedule", "disable", "audit")["enabled"]
    assert cli.json("schedule", "enable", "audit")["next_run_at"].endswith("-01-01T01:00:00Z")
    task = cli("schedule", "run", "audit").stdout.strip()
    cli("wait", task)
    cli("schedule", "rm", "audit")
    assert [one["name"] for one in cli.json("schedule", "ls")] == ["Pulse"]
    cli("schedule", "rm", "audit", code=4)


def test_an_expression_is_previewed_or_refused(cli, running):
    assert len(cli("schedule", "preview", "@daily", "-n", 3).stdout.splitlines()) == 4
    assert "hour" in cli("schedule", "preview", "0 25 * * *", code=1).stderr.lower()
    cli("schedule", "add", "No time", code=2)
