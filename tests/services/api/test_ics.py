from datetime import UTC, datetime, timedelta

from icalendar import Calendar

from tests.support.agents import add_task, scripted_agent
from tests.support.waiting import reaches


async def events(api, query=""):
    reply = await api.send("GET", f"/calendar.ics{query}", token=False)
    assert reply.headers["Content-Type"] == "text/calendar; charset=utf-8"
    return {str(event["uid"]).partition("@")[0]: event for event in Calendar.from_ical(reply.body).events}


async def test_history_and_the_forecast_are_in_the_feed(api, engine):
    scripted_agent(engine)
    title = "修复; a,b\r\nEND:VEVENT\r\nBEGIN:VEVENT \x1b[31m" + "长" * 100
    done = await reaches(engine, add_task(engine, title=title, project_id=None), "completed")
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).replace(microsecond=0)
    first = add_task(engine, project_id=None, scheduled_at=tomorrow, estimated_duration_min=40)
    second = add_task(engine, project_id=None, depends_on=[first.id])
    add_task(engine, hold=True)
    feed = await events(api)
    assert feed.keys() == {done.id, first.id, second.id}
    assert feed[done.id]["summary"] == "修复; a,b END:VEVENT BEGIN:VEVENT " + "长" * 100
    assert (feed[done.id].start, feed[done.id]["status"]) == (
        done.started_at.replace(microsecond=0),
        "CONFIRMED",
    )
    assert (feed[second.id].start, feed[second.id]["status"]) == (
        tomorrow + timedelta(minutes=40),
        "TENTATIVE",
    )


async def test_history_reaches_back_only_as_far_as_asked(api, tmp_path):
    ended = datetime.now(UTC) - timedelta(days=40)
    file = tmp_path / "tasks.json"
    file.write_text(f'[{{"id": "old", "title": "Old", "status": "completed", "completed_at": "{ended}"}}]')
    await api("POST", "/system/import", {"path": str(file)}, token=False, expect=401)
    await api("POST", "/system/import", {"path": str(file)})
    assert not await events(api)
    assert list(await events(api, "?days=60")) == ["old"]
