from datetime import timedelta

import pytest

from tests.support.chat_service import chat_service


@pytest.fixture
async def chat(monkeypatch):
    monkeypatch.setattr(
        "agentcal_desktop.services.features.notify.outbox.pause_after", lambda _: timedelta(seconds=0.05)
    )
    async with chat_service(monkeypatch) as service:
        yield service
