"""Every route of the API, one module a subject."""

from agentcal_desktop.services.api.routes import (
    agents,
    audit,
    calendar,
    changes,
    forges,
    inbox,
    memory,
    notifications,
    pipelines,
    projects,
    schedules,
    skills,
    sources,
    standards,
    swarm,
    system,
    tasks,
)

_SUBJECTS = (
    agents,
    audit,
    calendar,
    changes,
    forges,
    inbox,
    memory,
    notifications,
    pipelines,
    projects,
    schedules,
    skills,
    sources,
    standards,
    swarm,
    system,
    tasks,
)
ROUTES = [route for subject in _SUBJECTS for route in subject.route]
