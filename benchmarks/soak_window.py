"""The soak's subject: the real window, which turns its own pages and prints a sample of itself as JSON."""

import asyncio
import gc
import json
import sys
from collections import Counter
from itertools import cycle
from pathlib import Path

import psutil
from PySide6.QtCore import QAbstractEventDispatcher, QObject, qInstallMessageHandler
from PySide6.QtWidgets import QApplication
from shiboken6 import Shiboken

from agentcal_desktop.app.launch import Launch
from agentcal_desktop.app.opening import run_with_qt
from agentcal_desktop.domain.queries import TaskQuery
from agentcal_desktop.home import Home
from agentcal_desktop.views.shell.pages import PAGE_BY_NAME
from agentcal_desktop.views.shell.window import MainWindow

_SECONDS_ON_A_PAGE = 2.5


async def _run(home: Home) -> int:
    browsing = asyncio.ensure_future(_browse(home))
    launch = Launch(home, 0)
    browsing.add_done_callback(lambda _: launch.quit())
    code = await launch.run()
    if browsing.done():
        browsing.result()
    return code


async def _browse(home: Home) -> None:
    """A sample is taken once in each round of the pages, so that all are taken on the same one."""
    while not home.api_file.exists():
        await asyncio.sleep(0.1)
    [window] = [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow)]
    context, pages = window.context, list(PAGE_BY_NAME)
    for number, name in cycle(enumerate(pages)):
        window.show_page(name)
        newest = await context.backend.tasks.matching(TaskQuery(limit=1)) if number % 4 == 1 else []
        context.open_task(newest[0].id if newest else None)
        await asyncio.sleep(_SECONDS_ON_A_PAGE)
        if name == pages[-1]:
            print(json.dumps(_sample()), flush=True)


def _sample() -> dict[str, object]:
    process = psutil.Process()
    gc.collect()
    everything = gc.get_objects()
    kinds = Counter(map(type, everything))
    handles = sum(count for kind, count in kinds.items() if issubclass(kind, asyncio.Handle))
    timers_of = QAbstractEventDispatcher.instance().registeredTimers
    wrapped = [one for one in Shiboken.getAllValidWrappers() if isinstance(one, QObject)]
    memory = process.memory_info()
    return {
        # Without the pages of libraries and other files, which the system drops and reads again at will.
        "memory_mb": round((memory.rss - memory.shared) / (1 << 20), 1),
        "python_objects": len(everything),
        "qt_objects": _count_trees([one for one in wrapped if QObject.parent(one) is None]),
        "descriptors": process.num_fds(),
        "threads": process.num_threads(),
        "qt_timers": sum(len(timers_of(one)) for one in wrapped),
        "asyncio_handles": handles,
        "asyncio_tasks": len(asyncio.all_tasks()),
        "cpu_seconds": round(sum(process.cpu_times()[:2]), 1),
        "kinds": {f"{kind.__module__}.{kind.__qualname__}": count for kind, count in kinds.most_common(200)},
    }


def _count_trees(roots: list[QObject]) -> int:
    """`findChildren` would give Qt's private objects Python wrappers, which then outlive them."""
    lines: list[str] = []
    previous = qInstallMessageHandler(lambda _kind, _place, line: lines.append(line))
    for root in roots:
        root.dumpObjectTree()
    qInstallMessageHandler(previous)
    return len(lines)


if __name__ == "__main__":
    sys.exit(run_with_qt(lambda: _run(Home(Path(sys.argv[1])))))
