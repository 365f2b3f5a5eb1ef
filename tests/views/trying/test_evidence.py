from PySide6.QtCore import Qt

from agentcal_desktop.views.trying.evidence import Evidence
from agentcal_desktop.views.trying.pictures import PictureViewer
from agentcal_desktop.views.widgets.dialogs import Question
from tests.support.agents import add_task
from tests.support.previews import png
from tests.support.qt import button, click, press, shown
from tests.support.waiting import until


def task_with(engine, files):
    task = add_task(engine, hold=True)
    (folder := engine.home.evidence(task.id)).mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return task


async def test_pictures_enlarge_and_bombs_and_impostors_are_refused(context, engine, host):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    files = {"1.png": png(), "2.png": png(claims=(30_000, 30_000)), "3.png": svg}
    evidence = host(Evidence(context))
    evidence.show_task(task_with(engine, files))
    await context.settled()
    good, bomb, impostor = evidence.pictures.items
    assert good.image.pixelColor(5, 5).name() == "#ff0000" and not (bomb.image or impostor.image)
    assert "too large" in bomb.problem and "not a picture" in impostor.problem

    press(good, Qt.Key.Key_Return)
    viewer = await shown(evidence.window(), PictureViewer)
    await until(lambda: viewer.picture.pixmap().width() == 40)
    click(button(viewer, "Next picture"))
    await until(lambda: "too large" in viewer.problem.text() and viewer.picture.pixmap().isNull())

    evidence.show_task(add_task(engine, hold=True))
    assert evidence.isHidden()


async def test_reports_are_read_in_place_and_a_page_opens_only_when_confirmed(context, engine, host, opened):
    files = {
        "report.md": b"# Result\nAll **good**.",
        "run.log": b"# <b>raw</b>",
        "page.html": b"<p>",
        "go.sh": b"",
    }
    evidence = host(Evidence(context))
    evidence.show_task(task := task_with(engine, files))
    await until(lambda: evidence.report.isVisible() and "All good." in evidence.report.shown_text())
    click(button(evidence, "run.log"))
    await until(lambda: evidence.report.shown_text().strip() == "# <b>raw</b>")

    click(button(evidence, "page.html"))
    question = await shown(evidence.window(), Question)
    await context.settled()
    assert not opened
    click(question.accept_button)
    await context.settled()
    click(button(evidence, "go.sh"))
    await context.settled()
    folder = engine.home.evidence(task.id)
    assert opened == [(folder / "page.html").as_uri(), folder.as_uri()]
