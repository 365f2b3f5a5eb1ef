"""A client of a home's running engine. Light to import: the standard library alone."""

import json
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlencode, urlsplit

from agentcal_desktop.domain.errors import Conflict, Invalid, NeedsToken, NotFound, Refusal
from agentcal_desktop.home import Home

_REFUSALS: dict[int, type[Refusal]] = {401: NeedsToken, 403: NeedsToken, 404: NotFound, 409: Conflict}


class NoEngine(Refusal):
    pass


class Client:
    def __init__(self, home: Home, name: str = "cli", with_token: bool = True) -> None:
        self._home = home
        self._name = name
        self._with_token = with_token

    def call(self, method: str, path: str, body: object = None, **query: object) -> Any:
        wanted = urlencode({name: value for name, value in query.items() if value is not None})
        try:
            api = json.loads(self._home.api_file.read_bytes())  # each time: the engine may have restarted
            headers = {"Content-Type": "application/json", "X-AgentCal-Caller": self._name}
            if self._with_token:
                headers["Authorization"] = f"Bearer {api['token']}"
            with closing(HTTPConnection(urlsplit(api["url"]).netloc, timeout=600)) as connection:
                connection.request(
                    method, f"/api{path}?{wanted}", None if body is None else json.dumps(body), headers
                )
                reply = connection.getresponse()
                answer = json.loads(reply.read() or "null")
        except (OSError, ValueError, HTTPException):
            raise NoEngine(
                f"No engine is running on {self._home.root}. Open AgentCal, or run: agentcal serve"
            ) from None
        if reply.status >= 400:
            raise _REFUSALS.get(reply.status, Invalid)(answer["error"])
        return answer
