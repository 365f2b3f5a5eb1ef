"""/review"""

from agentcal_desktop.domain.review_list import ReviewList
from agentcal_desktop.services.api.routing import Call, Query, Routes
from agentcal_desktop.services.support.inputs import Id

route = Routes()


class ReviewQuery(Query):
    project_id: Id | None = None


@route("GET", "/review", in_thread=True)
def list_results(call: Call, query: ReviewQuery) -> ReviewList:
    """The newest 1,000 tasks that await a decision, by project and in landing order."""
    return call.engine.review_list.get(query.project_id)
