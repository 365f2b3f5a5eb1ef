import os
from pathlib import Path

from agentcal_desktop.store.tables import TaskRow
from tests.support.waiting import until

WORK = "write('work.txt', 'work')"


def sh(script):
    return f"subprocess.run(['sh', '-ec', {script!r}], check=True)"


def in_home(name, text=""):
    (file := Path(os.environ["HOME"], name)).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(0o755)
    return file


async def question(engine, task):
    (item,) = await until(lambda: engine.inbox.open_items(task.id))
    return item


def tree_of(engine, task):
    with engine.store.read() as session:
        return engine.workspaces.tree(session.get_one(TaskRow, task.id))
