"""Sentry on loopback. What it serves is checked against the fields that getsentry/sentry-api-schema requires."""

from contextlib import asynccontextmanager

import jsonschema
from aiohttp import web

from agentcal_desktop.services.features.sources.inputs import SourceInput

TOKEN = "sntrys_stand-in-0123456789"


def _object(**names_by_type):
    """`string_or_null="a b"` requires the fields a and b, each a string or null."""
    properties = {
        name: {"type": kind.split("_or_")} for kind, names in names_by_type.items() for name in names.split()
    }
    return jsonschema.Draft202012Validator({"required": list(properties), "properties": properties})


_ISSUE = _object(
    string="id shortId title culprit permalink level status type count firstSeen lastSeen",
    integer="numComments userCount",
    boolean="isPublic isBookmarked isSubscribed hasSeen",
    object="metadata project stats statusDetails",
    array="annotations",
    string_or_null="logger shareId",
    object_or_null="assignedTo subscriptionDetails",
)
_FRAME = _object(
    string="function module filename",
    integer="lineNo",
    boolean="inApp",
    array="context",
    integer_or_null="colNo",
    object_or_null="vars",
    string_or_null="errors package absPath platform instructionAddr symbolAddr trust symbol",
)


def _filled(schema, values):
    empty = {"string": "", "integer": 0, "boolean": False, "object": {}, "array": [], "null": None}
    whole = {name: empty[field["type"][-1]] for name, field in schema.schema["properties"].items()} | values
    schema.validate(whole)
    return whole


def _event():
    frame = {
        "filename": "shop/cart.py",
        "function": "total",
        "lineNo": 42,
        "context": [[41, "def total(cart):"], [42, "    return cart.sum / cart.count"]],
        "vars": {"card": "4111-1111"},
    }
    trace = {
        "frames": [_filled(_FRAME, frame)],
        "framesOmitted": None,
        "registers": None,
        "hasSystemFrames": False,
    }
    thrown = dict.fromkeys(("module", "rawStacktrace", "mechanism", "threadId"))
    values = [
        thrown | {"type": "OSError", "value": "no price", "stacktrace": None},
        thrown | {"type": "ZeroDivisionError", "value": "division by zero", "stacktrace": trace},
    ]
    return {
        "entries": [
            {"type": "exception", "data": {"values": values, "excOmitted": None, "hasSystemFrames": False}},
            {"type": "breadcrumbs", "data": {"values": []}},
        ]
    }


class Sentry:
    """`script` holds what the next requests get instead: None, or (status, headers)."""

    def __init__(self):
        self.issues, self.requests, self.script, self.expired = {}, [], [], set()
        self.page_size, self.empty_page, self.link_site, self.headers = 2, None, None, {}
        self._event = _event()

    def add(self, number, **values):
        usual = {
            "id": str(number),
            "shortId": f"SHOP-{number}",
            "title": f"Error {number}",
            "count": "10",
            "level": "error",
            "status": "unresolved",
            "metadata": {"title": f"Error {number}"},
            "permalink": f"{self.url}/organizations/acme/issues/{number}/",
        }
        self.issues[str(number)] = _filled(_ISSUE, usual | values)

    def source(self, **fields):
        return {
            "kind": "sentry",
            "url": self.url,
            "organization": "acme",
            "project": "shop",
            "token": TOKEN,
        } | fields

    def add_source(self, engine, **fields):
        return engine.sources.create(SourceInput.parse(self.source(**fields)))

    @web.middleware
    async def _admit(self, request, handler):
        self.requests.append(request.path_qs)
        if self.script and (reply := self.script.pop(0)):
            return web.json_response({"detail": "No"}, status=reply[0], headers=reply[1])
        if (given := request.headers.get("Authorization")) != f"Bearer {TOKEN}":
            return web.json_response({"detail": f"Invalid token: {given}"}, status=401)
        return await handler(request)

    async def _list(self, request):
        assert request.query["query"] == "is:unresolved"
        unresolved = [issue for issue in self.issues.values() if issue["status"] == "unresolved"]
        pages = [
            unresolved[at : at + self.page_size] for at in range(0, len(unresolved), self.page_size)
        ] or [[]]
        if self.empty_page is not None:
            pages.insert(self.empty_page, [])
        number = int(request.query.get("cursor", "0:0:0").split(":")[1])
        links = [
            f'<{self.link_site or self.url}{request.path}?&cursor={cursor}>; rel="{rel}"; '
            f'results="{str(more).lower()}"; cursor="{cursor}"'
            for rel, cursor, more in (
                ("previous", f"0:{number}:1", number > 0),
                ("next", f"0:{number + 1}:0", number + 1 < len(pages)),
            )
        ]
        return web.json_response(pages[number], headers={"Link": ", ".join(links)} | self.headers)

    async def _one(self, request):
        return web.json_response(self.issues[request.match_info["id"]])

    async def _latest(self, request):
        if request.match_info["id"] in self.expired:
            return web.json_response({"detail": "No matching event found."}, status=404)
        return web.json_response(self._event)


@asynccontextmanager
async def sentry_server():
    sentry = Sentry()
    app = web.Application(middlewares=[sentry._admit])
    app.router.add_get("/api/0/projects/acme/shop/issues/", sentry._list)
    app.router.add_get("/api/0/organizations/acme/issues/{id}/", sentry._one)
    app.router.add_get("/api/0/organizations/acme/issues/{id}/events/latest/", sentry._latest)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    sentry.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    yield sentry
    await runner.cleanup()
