import asyncio
import time
from datetime import timedelta

import pytest

from agentcal_desktop.domain.errors import Conflict
from agentcal_desktop.domain.forges import ForgeRefusal, RemoteAddress, Unavailable, api_url_for, parse_remote
from agentcal_desktop.services.features.forges import client as client_module
from agentcal_desktop.services.features.forges.client import ForgeClient
from agentcal_desktop.services.features.forges.github import GitHub
from agentcal_desktop.store.tables import utc_now
from tests.support.agents import add_project
from tests.support.github import TOKEN
from tests.support.repos import git


@pytest.fixture
def client(github):
    return ForgeClient("github", f"{github.url}/api/v3", TOKEN)


async def test_every_page_is_read_from_its_own_host_and_then_asked_for_conditionally(github, client):
    github.page_size, github.link_origin = 2, github.elsewhere
    github.statuses["abc"] = [{"context": f"s{n}", "state": "success"} for n in range(5)]
    github.check_runs["abc"] = [{"name": f"c{n}", "conclusion": "skipped"} for n in range(3)]
    repository = GitHub(client, "acme", "app")
    first = await repository.checks("abc")
    assert len(first) == 8 and {check.state for check in first} == {"passing"}
    github.calls.clear()
    github.statuses["abc"][4]["state"] = "error"
    assert [check.state for check in await repository.checks("abc")] == ["passing"] * 7 + ["failing"]
    assert [status for _, status in github.calls] == [304, 304, 304, 304, 304, 200]
    assert not github.elsewhere_heard


@pytest.mark.parametrize(
    ("status", "message", "headers", "seconds"),
    [
        (403, "API rate limit exceeded", {"x-ratelimit-remaining": "0", "x-ratelimit-reset": None}, 900),
        (403, "You have exceeded a secondary rate limit", {"retry-after": "120"}, 120),
        (403, "You have exceeded a secondary rate limit", {}, 60),
        (429, "Too many requests", {}, 60),
        (502, "Bad gateway", {}, 15),
    ],
)
async def test_a_limit_or_an_outage_is_waited_out_in_silence(
    github, client, monkeypatch, status, message, headers, seconds
):
    reset = str(int(time.time()) + 900)
    github.refusal = status, message, {name: value or reset for name, value in headers.items()}
    for _ in range(3):
        with pytest.raises(Unavailable) as outage:
            await client.get("/user")
    assert len(github.calls) == 1
    assert seconds - 14 < (outage.value.until - utc_now()).total_seconds() <= seconds
    github.refusal = None
    monkeypatch.setattr(client_module, "utc_now", lambda: outage.value.until + timedelta(seconds=1))
    assert (await client.get("/user"))["login"] == "acme-bot"


async def test_the_pause_doubles_while_the_host_is_unreachable(github, client, monkeypatch):
    await github.stop()
    now, pauses = utc_now(), []
    monkeypatch.setattr(client_module, "utc_now", lambda: now)
    for _ in range(8):
        with pytest.raises(Unavailable, match="cannot be reached") as outage:
            await client.get("/user")
        pauses.append((outage.value.until - now).total_seconds())
        now = outage.value.until
    assert pauses == [15, 30, 60, 120, 240, 480, 900, 900]


async def test_a_bad_token_is_sent_once_and_a_plain_403_is_no_limit(github, client):
    wrong = ForgeClient("github", client.api_url, "wrong")
    for _ in range(2):
        with pytest.raises(ForgeRefusal, match="does not accept the token"):
            await wrong.get("/user")
    assert github.calls == [("users/get-authenticated", 401)]
    github.refusal = 403, f"Not accessible by {TOKEN}", {"x-ratelimit-remaining": "4000"}
    with pytest.raises(ForgeRefusal, match=r"Not accessible by \*+\. Check"):
        await client.get("/user")


async def test_a_redirect_to_another_host_gets_no_token(engine, github, project, repo):
    with pytest.raises(ForgeRefusal, match="redirects"):
        await ForgeClient("github", f"{github.url}/moved", TOKEN).get("/user")
    git(repo, "remote", "set-url", "origin", f"{github.url}/moved/acme/app.git")
    with pytest.raises(Conflict):
        await (await engine.forges.link(project)).remote.fetch("main")
    assert github.elsewhere_heard and not any(login for _, login in github.elsewhere_heard)


async def test_forges_over_the_api_keep_their_token_to_themselves(engine, api, github):
    given = {"kind": "GitHub", "api_url": f" {github.url}/ ", "token": f"{TOKEN}\n"}
    await api("POST", "/forges", given, token=False, expect=401)
    for bad in ("ftp://host", "https://user:pw@host", "http://host:port", "http://[", "a b"):
        await api("POST", "/forges", {"api_url": bad}, expect=400)
    forge = await api("POST", "/forges", given)
    await api("POST", "/forges", given, expect=409)
    path = f"/forges/{forge['id']}"
    assert (await api("PUT", path, forge))["has_token"] and TOKEN not in str(await api("GET", "/forges"))
    assert await api("POST", f"{path}/test") == {"ok": True, "login": "acme-bot", "error": None}

    assert not (await api("PUT", path, {"api_url": github.elsewhere}))["has_token"]
    assert "no token" in (await api("POST", f"{path}/test"))["error"] and not github.elsewhere_heard
    await api("DELETE", path)
    assert TOKEN not in await asyncio.to_thread(engine.home.secrets_file.read_text)


async def test_gh_is_asked_for_the_remotes_host_only_when_discovery_is_allowed(
    engine, repo, tmp_path, monkeypatch
):
    (stand_in := tmp_path / "bin" / "gh").parent.mkdir()
    stand_in.write_text('#!/bin/sh\necho "$1-$2-$4"\n')
    stand_in.chmod(0o755)
    engine.environment["PATH"] = f"{stand_in.parent}:{engine.environment['PATH']}"
    git(repo, "remote", "add", "origin", "git@github.com:acme/app.git")
    project = await add_project(engine, repo)
    with pytest.raises(Conflict, match="no token for github"):
        await engine.forges.link(project)
    monkeypatch.delenv("AGENTCAL_NO_DISCOVERY")
    assert (await engine.forges.link(project)).repository.client.token == "auth-token-github.com"
    git(repo, "remote", "set-url", "origin", "https://github.com.example.test/acme/app.git")
    with pytest.raises(Conflict, match="No git host is set up"):
        await engine.forges.link(project)


def test_addresses_as_people_write_them():
    for url in ("git@github.com:a/b.git", "ssh://git@ssh.github.com:443/a/b", "github.com:a/b/"):
        assert parse_remote(url) == RemoteAddress("github.com", None, "a", "b")
    assert parse_remote("https://me@Git.Test:443/sub/a/b.git").origin == "https://git.test"
    assert not any(
        map(parse_remote, ("/srv/a/b.git", "../a/b", "C:/a/b", "https://host/a", "https://host/../b"))
    )
    assert api_url_for("github", "https://www.github.com/acme") == "https://api.github.com"
    assert api_url_for("github", "acme.ghe.com") == "https://api.acme.ghe.com"
    assert api_url_for("github", "https://git.test/api/v3/") == "https://git.test/api/v3"
    assert api_url_for("gitea", "http://git.test:3000/sub/api/v1") == "http://git.test:3000/sub/api/v1"
