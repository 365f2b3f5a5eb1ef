"""What comes before a restore: choosing the backup, and seeing that no agent is left running unwatched."""

from pathlib import Path

from agentcal_desktop.domain.errors import Conflict, NotFound
from agentcal_desktop.home import Home
from agentcal_desktop.runner.folder import RunFolder
from agentcal_desktop.runner.processes import end_run
from agentcal_desktop.services.instance import AlreadyRunning, Instance
from agentcal_desktop.services.upkeep.backups import list_backups, restore


def find_backup(home: Home, given: str | None) -> Path:
    """With none given: the newest that is not itself a database that a restore replaced."""
    if given:
        places = [home.backups / given, home.backups / f"{given}.db", Path(given).resolve()]
    else:
        places = [Path(one.path) for one in list_backups(home) if not one.name.startswith("replaced-")]
    if found := next((place for place in places if place.is_file()), None):
        return found
    if given:
        raise NotFound(f'There is no backup {given}. "agentcal backups" lists them.')
    raise NotFound(f"There is no backup in {home.backups}. Move {home.database} away to start afresh.")


def restore_safely(home: Home, source: Path, stop_agents: bool) -> Path | None:
    """The restored database may know nothing of a live run, and could then neither show it nor kill it."""
    instance = Instance(home, "headless")
    try:
        instance.acquire()
    except AlreadyRunning as running:
        raise Conflict(f"{running} Quit it first.") from None
    try:
        folders = (RunFolder(lock.parent) for lock in home.root.glob("runs/*/*/lock"))
        live = [folder for folder in folders if not folder.has_result() and folder.is_alive()]
        if live and not stop_agents:
            who = "1 agent is" if len(live) == 1 else f"{len(live)} agents are"
            raise Conflict(f"{who} still running. Wait, or add --stop-agents. Nothing was changed.")
    finally:
        instance.release()
    replaced = restore(home, source)
    for folder in live:  # only now, as the backup might have been refused
        end_run(folder)
    return replaced
