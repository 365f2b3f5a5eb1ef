import json
from dataclasses import dataclass
from typing import Any


@dataclass
class Reply:
    status: int
    body: Any
    headers: Any


class Api:
    """`await api("POST", "/tasks", {...}, expect=201)` gives the body. The token is sent unless `token=False`."""

    def __init__(self, server, session):
        self.server, self.session, self.url = server, session, server.url

    async def send(self, method, path, body=None, *, token=True, headers=None, **options):
        headers = ({"Authorization": f"Bearer {self.server.token}"} if token else {}) | (headers or {})
        url = f"{self.server.url}/api{path}"
        async with self.session.request(method, url, json=body, headers=headers, **options) as reply:
            text = await reply.text()
            is_json = text and reply.content_type == "application/json"
            return Reply(reply.status, json.loads(text) if is_json else text, reply.headers)

    async def __call__(self, method, path, body=None, *, expect=None, **options):
        reply = await self.send(method, path, body, **options)
        assert reply.status == expect if expect else reply.status < 300, (reply.status, reply.body)
        return reply.body
