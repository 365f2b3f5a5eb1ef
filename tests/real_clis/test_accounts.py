"""Who pays, and what the real CLIs do at the end of a plan."""

import threading
import time

import pytest

from agentcal_desktop.services.support.inputs import AgentInput, TaskInput
from tests.support.real_clis import BOTH, DUMMY_KEY
from tests.support.waiting import log_text, reaches, until

CLAUDE, CODEX = (pytest.mark.parametrize("kind", [kind]) for kind in ("claude", "codex"))
KEY = "a-made-up-api-key"
KEYS = {"claude": ["ANTHROPIC_API_KEY"], "codex": ["OPENAI_API_KEY", "CODEX_API_KEY"]}


@pytest.fixture
def tomorrow():
    return int(time.time()) + 86_400


def task_for(engine, agent=None):
    return engine.tasks.create(
        TaskInput.parse({"title": "T", "project_id": None, "agent_id": agent and agent.id})
    )


async def held(engine, task, reason="usage_limit"):
    return await until(
        lambda: (why := engine.tasks.get(task.id).waiting) and why.reason == reason and why, 60
    )


@BOTH
async def test_a_subscription_is_used_although_a_key_is_inherited(engine, cli, tomorrow):
    token = cli.subscribe()
    engine.environment |= dict.fromkeys(KEYS[cli.kind], KEY)
    cli.script(cli.say("Done.") | {"headers": cli.window(40, tomorrow)})
    agent = cli.register(engine)
    await reaches(engine, task_for(engine, agent), "completed")  # it does not wait for the agent's check

    assert cli.server.credentials == [f"Bearer {token}"]
    agent = await engine.agents.check(agent.id)
    assert (agent.billing, agent.key_is_inherited) == ("subscription", False)
    [window] = agent.usage_windows
    assert (window.name, window.used_percent, window.resets_at.timestamp()) == ("five_hour", 40, tomorrow)
    assert not {"RemoteTrigger", "SendMessage", "ListAgents", "CronCreate"} & set(
        cli.sent_text().splitlines()
    )


@CLAUDE
async def test_losing_the_login_does_not_bring_the_inherited_key_back(engine, cli):
    cli.subscribe()
    engine.environment["ANTHROPIC_API_KEY"] = KEY
    agent = await engine.agents.check(cli.register(engine).id)
    cli.config.with_name(".credentials.json").unlink()
    assert "not logged in" in (await engine.agents.check(agent.id)).problem
    assert "ANTHROPIC_API_KEY" not in engine.agents.launch_details(agent.id)[1]


@CLAUDE
@pytest.mark.parametrize("is_inherited", [False, True])
async def test_a_key_pays_if_it_is_the_agents_own_or_the_only_login(engine, cli, is_inherited):
    if is_inherited:
        del cli.env[cli.key_variable]
    (engine.environment if is_inherited else cli.env)["ANTHROPIC_API_KEY"] = KEY
    cli.script(cli.say("Done."))
    agent = await engine.agents.check(cli.register(engine).id)
    task = await reaches(engine, task_for(engine), "completed")

    assert (agent.billing, agent.key_is_inherited, cli.server.credentials) == ("api_key", is_inherited, [KEY])
    assert "billed to an API key" in log_text(engine, task)


@CODEX
async def test_a_codex_provider_with_a_key_is_not_held_by_the_chatgpt_plan(engine, cli, tomorrow):
    settings = cli.config.read_text()
    cli.subscribe()
    cli.config.write_text(f"{cli.config.read_text().splitlines()[0]}\n{settings}")
    full_with_credits(cli, tomorrow)
    cli.script(cli.say("Done."))
    agent = await engine.agents.check(cli.register(engine).id)
    await reaches(engine, task_for(engine), "completed")
    assert (agent.billing, cli.server.credentials) == ("api_key", [f"Bearer {DUMMY_KEY}"])


@pytest.mark.parametrize(
    ("kind", "limited", "other"), [("claude", "opus", "sonnet"), ("codex", "gpt-6.3-astra", "gpt-5.5")]
)
async def test_a_limit_on_one_model_holds_only_that_model(engine, cli, tomorrow, limited, other):
    default = cli.register(engine)
    named, spared = (cli.register(engine, model=model) for model in (limited, other))
    cli.script(cli.usage_limit(tomorrow, limited), cli.say("Done.") | {"repeat": True})
    first = task_for(engine, default)
    assert (await held(engine, first)).until.timestamp() == tomorrow
    second = task_for(engine, named)
    await reaches(engine, task_for(engine, spared), "completed")

    assert (await held(engine, second)).until.timestamp() == tomorrow
    assert [bool(agent.limited_until) for agent in engine.agents.all()] == [True, True, False]
    engine.agents.try_now(spared.id)
    assert [(await reaches(engine, task, "completed")).retry_count for task in (first, second)] == [0, 0]


@BOTH
async def test_extra_usage_is_a_limit_until_it_is_allowed(engine, cli, tomorrow):
    paid, allowed = {"headers": cli.extra_usage(tomorrow)}, threading.Event()
    agent, payer = cli.register(engine), cli.register(engine, allow_extra_usage=True)
    cli.script(cli.run("true") | paid, cli.run("true") | paid | {"until": allowed, "repeat": True})
    task = task_for(engine, agent)
    assert (await held(engine, task)).until.timestamp() == tomorrow
    assert "not allowed paid extra usage" in engine.tasks.runs(task.id)[0].error
    assert engine.agents.get(payer.id).limited_until is None and len(cli.server.requests) <= 2

    cli.server.steps[:] = [cli.run("true") | paid, cli.say("Paid for.") | paid]
    allowed.set()
    engine.agents.update(agent.id, AgentInput.parse({"allow_extra_usage": True}))
    assert (await reaches(engine, task, "completed")).result == "Paid for."
    assert engine.agents.get(agent.id).limited_until is None


@BOTH
async def test_work_that_ends_on_extra_usage_is_kept_and_the_next_task_waits(engine, cli, tomorrow):
    cli.register(engine, slots=1)
    cli.script(cli.say("Done.") | {"headers": cli.extra_usage(tomorrow)})
    first, second = task_for(engine), task_for(engine)
    await reaches(engine, first, "completed")
    assert (await held(engine, second)).until.timestamp() == tomorrow
    assert len(cli.server.requests) == 1


def full_with_credits(cli, resets_at):
    window = {
        "used_percent": 100,
        "limit_window_seconds": 604_800,
        "reset_after_seconds": 1,
        "reset_at": resets_at,
    }
    cli.server.pages["/backend-api/wham/usage"] = {
        "plan_type": "plus",
        "rate_limit": {"allowed": False, "limit_reached": True, "primary_window": window},
        "credits": {"has_credits": True, "unlimited": False, "balance": "50"},
    }


@CODEX
async def test_codex_does_not_begin_on_credits(engine, cli, tomorrow):
    cli.subscribe()
    full_with_credits(cli, tomorrow)
    agent = await engine.agents.check(cli.register(engine).id)
    assert [(one.name, one.used_percent) for one in agent.usage_windows] == [("seven_day", 100)]
    assert (await held(engine, task_for(engine))).until.timestamp() == tomorrow
    assert not cli.server.requests


NO_CREDITS = {"x-codex-rate-limit-reached-type": "workspace_owner_credits_depleted"}
SPEND_CAP = {
    f"anthropic-ratelimit-unified-{name}": value
    for name, value in (
        ("status", "rejected"),
        ("overage-status", "rejected"),
        ("overage-disabled-reason", "org_level_disabled_until"),
    )
}
NO_OAUTH = "OAuth authentication is currently not allowed for this organization."
CAPPED = "You have reached your specified API usage limits."


@pytest.mark.parametrize(
    ("kind", "status", "refusal", "words"),
    [
        ("codex", 429, {"type": "usage_not_included"}, "upgrade to Plus"),
        ("codex", 429, {"type": "usage_limit_reached", "headers": NO_CREDITS}, "out of credits"),
        ("codex", 429, {"code": "project_spend_limit_exceeded", "message": "No."}, "spend limit"),
        ("codex", 402, {"message": "Pay first."}, "Pay first."),
        ("claude", 403, {"type": "permission_error", "message": NO_OAUTH}, "your plan has ended"),
        ("claude", 429, {"type": "rate_limit_error", "headers": SPEND_CAP}, "spend limit"),
        ("claude", 400, {"type": "invalid_request_error", "message": CAPPED}, CAPPED),
    ],
)
async def test_an_account_that_cannot_pay_goes_offline_with_the_clis_words(
    engine, cli, status, refusal, words
):
    cli.register(engine, slots=1)
    cli.script(cli.refusal(status, **refusal))
    tasks = [task_for(engine), task_for(engine)]
    for task in tasks:
        assert words in (await held(engine, task, "no_agent")).detail

    [agent], [notice] = engine.agents.all(), engine.inbox.open_items()
    assert (agent.status, agent.limited_until) == ("offline", None) and words in notice.text
    assert [len(engine.tasks.runs(task.id)) for task in tasks] == [1, 0]
