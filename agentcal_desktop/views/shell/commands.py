"""What can be done from anywhere. The shortcuts, the palette and the help sheet all read this list."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication, QObject
from PySide6.QtGui import QKeySequence

from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import LANGUAGES
from agentcal_desktop.views.shell.pages import PAGES, SETTINGS

if TYPE_CHECKING:
    from agentcal_desktop.views.shell.window import MainWindow

SEARCH_KEYS = "Ctrl+K"


@dataclass(frozen=True, slots=True)
class Command:
    title: str
    icon: str
    run: Callable[[], object]
    keys: str = ""  # several are joined by "; "
    aliases: str = ""  # other words that find it, in any language
    in_palette: bool = True


def keys_text(keys: str) -> str:
    """The first of the keys, as this system writes it."""
    return QKeySequence(keys.partition("; ")[0]).toString(QKeySequence.SequenceFormat.NativeText)


def toggle_pause(context: Context) -> None:
    from agentcal_desktop.services.support.inputs import ConfigInput

    settings = context.engine.settings
    context.attempt(lambda: settings.update(ConfigInput.parse({"paused": not settings.config.paused})))
    if settings.config.paused:
        context.toast(
            QCoreApplication.translate("Commands", "Queue paused. Running tasks go on; no new one starts.")
        )


def toggle_theme(context: Context) -> None:
    """Switching back to what the system shows goes back to following it."""
    dark = not context.theme.dark
    context.set_theme("system" if dark == context.theme.system_is_dark else "dark" if dark else "light")


def open_next_waiting(context: Context) -> None:
    """Each call opens the next task that waits for an answer."""
    items = context.engine.inbox.open_items()
    if tasks := list(dict.fromkeys(item.task_id for item in items if item.task_id)):
        selected = context.selected_task_id
        following = tasks.index(selected) + 1 if selected in tasks else 0
        context.open_task(tasks[following % len(tasks)])


class Commands(QObject):
    def __init__(self, window: "MainWindow", parent: QObject) -> None:
        super().__init__(parent)
        self._window, self._context = window, window.context

    def all(self) -> list[Command]:
        """As things now stand."""
        *everyday, leave = self.everyday()  # Quit comes last, so that it is never the first match
        return [*everyday, *self.pages(), *self._views(), *self._set_up(), leave]

    def everyday(self) -> list[Command]:
        window, context = self._window, self._context
        search, undo = self.tr("Search tasks and commands"), self.tr("Undo the latest notice")
        return [
            Command(search, "search", window.open_palette, SEARCH_KEYS, in_palette=False),
            Command(self.tr("New task"), "plus", context.new_task, "Ctrl+N", "new task create"),
            Command(self.tr("Open the next task that needs you"), "hand", self._open_waiting, "Ctrl+J"),
            Command(self.tr("Close the task panel"), "x", context.close_task, "Esc", in_palette=False),
            Command(undo, "rotate-ccw", window.toasts.undo_latest, "Ctrl+Z", in_palette=False),
            Command(
                self.tr("Collapse or expand the sidebar"),
                "panel-left",
                window.sidebar.toggle_collapsed,
                "Ctrl+\\",
            ),
            Command(
                self.tr("Switch between light and dark"),
                "moon",
                partial(toggle_theme, context),
                "Ctrl+Shift+L",
                "theme",
            ),
            Command(self.tr("Keyboard shortcuts"), "keyboard", window.show_shortcuts, "F1; Ctrl+/", "help"),
            Command(self.tr("Quit"), "power", window.quit_requested.emit, "Ctrl+Q", "quit exit"),
        ]

    def pages(self) -> list[Command]:
        numbered = [page for page in PAGES if page is not SETTINGS][:9]
        keys = {page: f"Ctrl+{number}" for number, page in enumerate(numbered, 1)} | {SETTINGS: "Ctrl+,"}
        return [
            Command(
                self.tr("Go to {page}").format(page=page.title()),
                page.icon,
                partial(self._context.show_page, page.name),
                keys.get(page, ""),
                page.name,
            )
            for page in PAGES
        ]

    def _views(self) -> list[Command]:
        context = self._context
        modes = {
            "day": self.tr("Show the day"),
            "week": self.tr("Show the week"),
            "month": self.tr("Show the month"),
        }
        commands = [
            Command(title, "calendar", partial(context.show_page, mode), aliases=mode)
            for mode, title in modes.items()
        ]
        filters: dict[str | None, str] = {None: self.tr("Show all projects")}
        for project in context.engine.projects.all():
            filters[project.id] = self.tr("Show only {project}").format(project=project.name)
        return commands + [
            Command(title, "folder-git-2", partial(context.filter_by_project, project_id), aliases="filter")
            for project_id, title in filters.items()
            if project_id != context.project_filter
        ]

    def _set_up(self) -> list[Command]:
        context, sidebar = self._context, self._window.sidebar
        pause, notify = partial(toggle_pause, context), self._window.notifier.toggle
        languages = {code: self.tr("Language: {name}").format(name=name) for code, name in LANGUAGES.items()}
        return [
            Command(self.tr("Resume the queue"), "play", pause, aliases="resume pause")
            if context.engine.settings.config.paused
            else Command(self.tr("Pause the queue"), "pause", pause, aliases="pause"),
            Command(self.tr("Add a project"), "folder-git-2", sidebar.projects.add_button.click),
            Command(self.tr("Add an agent"), "bot", sidebar.agents.add_button.click),
            Command(self.tr("Turn desktop notifications off"), "bell-off", notify)
            if self._window.notifier.enabled
            else Command(self.tr("Turn desktop notifications on"), "bell", notify),
            *(
                Command(
                    title, "languages", partial(context.set_language, code), aliases=f"language 语言 {code}"
                )
                for code, title in languages.items()
                if code != context.language
            ),
        ]

    def _open_waiting(self) -> None:
        if self._context.engine.inbox.open_items():
            open_next_waiting(self._context)
        else:
            self._context.toast(self.tr("Nothing needs you."))
