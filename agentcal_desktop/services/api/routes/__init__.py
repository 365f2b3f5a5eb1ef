"""Every route of the API, one module a subject, and the route that describes them all."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from agentcal_desktop.services.api.openapi import document
from agentcal_desktop.services.api.routing import Call, Routes

ROUTES = Routes(
    route for subject in iter_modules(__path__) for route in import_module(f"{__name__}.{subject.name}").route
)


@ROUTES("GET", "/openapi.json", in_thread=True)
def read_openapi(call: Call) -> dict[str, Any]:
    """This document."""
    return _document()


@cache
def _document() -> dict[str, Any]:
    return document(ROUTES)
