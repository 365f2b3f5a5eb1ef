import json

from tests.support.chat_service import DISCORD, SECRET

CHANNELS = "/notifications/channels"


def files_with_the_secret(home):
    return [path for path in home.root.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


async def test_a_channel_is_tested_edited_and_deleted_without_showing_its_url(api, home, chat):
    await api("POST", CHANNELS, {"url": DISCORD}, token=False, expect=401)
    made = await api("POST", CHANNELS, {"url": f" {DISCORD}\n"}, expect=201)
    path = f"{CHANNELS}/{made['id']}"
    assert (made["name"], made["service"], len(made["events"])) == ("Discord", "Discord", 5)
    for method, place in (("PUT", path), ("DELETE", path), ("POST", f"{path}/test")):
        await api(method, place, token=False, expect=401)
    chat.script = [(404, {"message": f"Unknown Webhook {SECRET}"}, {})]
    error = "The service answered 404: Unknown Webhook …. Check the address."
    assert await api("POST", f"{path}/test") == {"ok": False, "error": error}
    edited = await api("PUT", path, made | {"events": ["task:failed"]})
    assert (edited["events"], edited["last_error"]) == (["task:failed"], error)
    assert await api("POST", f"{path}/test") == {"ok": True, "error": None}
    assert (await api("GET", CHANNELS, token=False))[0]["last_error"] is None
    assert files_with_the_secret(home) == [home.secrets_file]
    await api("DELETE", path, expect=204)
    assert not files_with_the_secret(home)


async def test_a_refusal_with_status_200_is_a_failure(api, chat):
    made = await api("POST", CHANNELS, {"url": "dingtalk://abcdef123456"})
    chat.script = [(200, {"errcode": 310000, "errmsg": "keywords not in content"}, {})]
    assert "keywords not in content" in (await api("POST", f"{CHANNELS}/{made['id']}/test"))["error"]


async def test_bad_channels_are_refused_without_quoting_them(api, chat, caplog):
    await api("POST", CHANNELS, {"url": chat.webhook, "name": "Phone"})
    await api("POST", CHANNELS, {"url": chat.webhook, "name": "phone"}, expect=409)
    urls = (SECRET, f"nothing://{SECRET}", f"tgram://{SECRET}", f"discord://{SECRET}", "https://", "")
    for body in ({}, {"url": chat.webhook, "events": ["x"]}, *({"url": url} for url in urls)):
        assert SECRET not in (await api("POST", CHANNELS, body, expect=400))["error"]
    assert len(await api("GET", CHANNELS)) == 1
    assert SECRET not in caplog.text


async def test_a_url_among_the_targets_becomes_a_channel(api, home, chat):
    body = {"name": "Digest", "cron_expr": "@daily", "targets": [DISCORD]}
    await api("POST", "/schedules", body, token=False, expect=401)
    await api("POST", "/schedules", body | {"cron_expr": "bad"}, expect=400)
    assert not files_with_the_secret(home)
    first = await api("POST", "/schedules", body)
    second = await api("POST", "/schedules", body | {"name": "Again"})
    (channel,) = await api("GET", CHANNELS)
    assert first["targets"] == second["targets"] == ["Discord"]
    assert channel["events"] == []
    assert SECRET not in json.dumps([first, channel])
    assert files_with_the_secret(home) == [home.secrets_file]
    await api("PUT", f"{CHANNELS}/{channel['id']}", {"name": "Team"})
    assert (await api("GET", f"/schedules/{first['id']}"))["targets"] == ["Team"]
    await api("DELETE", f"{CHANNELS}/{channel['id']}")
    assert (await api("GET", f"/schedules/{first['id']}"))["targets"] == []
