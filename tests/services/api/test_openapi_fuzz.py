"""schemathesis, against a paused engine that has no program to start and no host to call."""

import asyncio
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi import checks

from agentcal_desktop.services.support.inputs import ConfigInput

EXAMPLES = 10
# Named one by one, so that a new route that runs or sends something is not fuzzed by accident.
READ = (
    *("agents", "calendar", "calendar.ics", "forecast", "inbox", "memory", "notifications", "pipelines"),
    *("pipeline-templates", "projects", "roles", "schedules", "sources", "system", "tasks"),
    *("audit", "skills", "forges"),
)
WRITTEN = {
    *("/agents", "/agents/{agent_id}", "/inbox/{item_id}", "/system/config", "/tasks", "/tasks/{task_id}"),
    *(f"/tasks/{{task_id}}/{verb}" for verb in ("spawn", "redirect", "revise", "kill", "retry", "logs")),
    *("/schedules", "/schedules/{schedule_id}", "/schedules/{schedule_id}/run"),
    *("/pipelines", "/pipelines/{task_id}/pause", "/pipelines/{task_id}/resume", "/stages/{task_id}/rerun"),
}
NEVER_SENT = {"command", "env", "port", "paused", "keep_awake", "targets", "memory_tidy_after_idle_min"}
# Random bodies seldom have all that a record needs, or the id of one that exists.
ENOUGH = {
    "/tasks": {"title": "A task"},
    "/agents": {"name": "An agent", "type": "codex"},
    "/schedules": {"name": "A schedule", "cron_expr": "@yearly"},
    "/pipelines": {"title": "A pipeline", "project_id": None, "stages": [{"name": "One", "prompt": "Do it"}]},
}
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def sealed(api, engine, tmp_path, monkeypatch):
    engine.settings.update(ConfigInput.parse({"paused": True, "keep_awake": False}))
    engine.environment["PATH"] = str(tmp_path / "nothing")
    attempts, connect, own = [], socket.socket.connect, urlsplit(api.url)

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise PermissionError

    monkeypatch.setattr(subprocess.Popen, "_execute_child", refuse)
    monkeypatch.setattr(
        socket.socket,
        "connect",
        lambda self, address: (connect if address == (own.hostname, own.port) else refuse)(self, address),
    )
    yield
    assert not attempts


async def test_no_request_gives_a_500_or_a_reply_outside_the_schema(api, sealed):
    schema = schemathesis.openapi.from_dict(await api("GET", "/openapi.json"))
    ids = {
        subject: (await api("POST", f"/{subject}", ENOUGH[f"/{subject}"] | more))["id"]
        for subject, more in (
            ("tasks", {}),
            ("agents", {}),
            ("schedules", {"name": "First"}),
            ("pipelines", {}),
        )
    }
    operations = [
        operation
        for operation in (result.ok() for result in schema.get_all_operations())
        if operation.path in WRITTEN or (operation.method == "get" and operation.path.split("/")[1] in READ)
    ]
    assert {operation.path for operation in operations} >= WRITTEN
    for operation in sorted(operations, key=lambda one: one.method == "delete"):
        await asyncio.to_thread(fuzz, operation, api, ids)


def fuzz(operation, api, ids):
    has_input = operation.body or operation.query or operation.path_parameters
    modes = [GenerationMode.POSITIVE, *[GenerationMode.NEGATIVE] * bool(operation.body or operation.query)]

    @settings(
        max_examples=EXAMPLES * (3 if operation.body else 1) if has_input else 1,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(*(operation.as_strategy(generation_mode=mode) for mode in modes)), st.integers(0, 3))
    def ask(case, chance):
        if chance < 3 and (known := ids.get(operation.path.split("/")[1])):
            case.path_parameters = dict.fromkeys(case.path_parameters or (), known)
        if isinstance(case.body, dict):
            enough = ENOUGH.get(operation.path, {}) if chance < 3 else {}
            case.body = enough | {name: value for name, value in case.body.items() if name not in NEVER_SENT}
        if chance < 3 and operation.path == "/schedules/preview":
            case.query = {"cron_expr": "0 9 * * 1-5"} | (case.query or {})
        case.headers = {"Authorization": f"Bearer {api.server.token}"}
        case.validate_response(case.call(base_url=f"{api.url}/api"), checks=CHECKS)

    ask()
