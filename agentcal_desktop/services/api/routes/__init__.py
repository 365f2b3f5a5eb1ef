"""Every route of the API, one module a subject."""

from importlib import import_module
from pkgutil import iter_modules

from agentcal_desktop.services.api.routing import Route

ROUTES: list[Route] = [
    route for subject in iter_modules(__path__) for route in import_module(f"{__name__}.{subject.name}").route
]
