"""The installed skills."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget
from shiboken6 import isValid

from agentcal_desktop.domain.skills import Skill
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.language import translated
from agentcal_desktop.views.removal import confirm_removal
from agentcal_desktop.views.skills.files import FileBrowser
from agentcal_desktop.views.skills.install import InstallForm
from agentcal_desktop.views.widgets.buttons import Button, IconButton
from agentcal_desktop.views.widgets.dialogs import Dialog
from agentcal_desktop.views.widgets.empty import EmptyState
from agentcal_desktop.views.widgets.labels import ElidedLabel, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, clear, column, row, scrolled
from agentcal_desktop.views.words import moment_text


class SkillCard(QFrame):
    def __init__(self, context: Context, skill: Skill) -> None:
        super().__init__()
        self._context, self.skill = context, skill
        files = Button(self.tr("Show files"), "ghost")
        files.setEnabled(not skill.problem)
        remove = IconButton(context.theme, "trash-2", self.tr("Remove {name}").format(name=skill.name))
        facts = (
            skill.commit and skill.commit[:10],
            skill.installed_at and moment_text(skill.installed_at),
            skill.source or skill.path,
        )
        about = column(
            ElidedLabel(skill.name, "strong"),
            Label(
                translated(skill.problem) or skill.description, "warning" if skill.problem else "", wrap=True
            ),
            ElidedLabel(" · ".join(fact for fact in facts if fact), "small"),
            spacing=4,
        )
        line = row(about, spacing=12, margins=(14, 10, 10, 12))
        line.setStretch(0, 1)
        line.addWidget(boxed(row(files, remove, spacing=0)), alignment=Qt.AlignmentFlag.AlignTop)
        self.setLayout(line)
        files.clicked.connect(lambda: context.launch_once(self, self._show_files))
        remove.clicked.connect(self._ask_to_remove)

    async def _show_files(self) -> None:
        files = await self._context.backend.skills.files(self.skill.name)
        if isValid(self):
            dialog, close = Dialog(self, self.skill.name, 720), Button(self.tr("Close"))
            dialog.body.addWidget(browser := FileBrowser(self._context.theme), 1)
            dialog.buttons.addWidget(close)
            close.clicked.connect(dialog.reject)
            browser.show_files(files)
            dialog.resize(720, 520)
            dialog.open()

    def _ask_to_remove(self) -> None:
        context, name = self._context, self.skill.name
        confirm_removal(
            self,
            name,
            self.tr("Its folder in the library is deleted. Agents that are running keep their copy."),
            lambda: context.launch(context.backend.skills.remove(name)),
        )


class SkillLibrary(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self._skills: list[Skill] | None = None
        self._list = column(spacing=6)
        self._area = scrolled(column(self._list, STRETCH, margins=(24, 8, 24, 24)))
        install = Button(self.tr("Install a skill"), icon="plus", theme=context.theme)
        install.clicked.connect(lambda: InstallForm(context, self).open())
        about = self.tr("A skill is a folder with a SKILL.md that teaches agents one kind of work.")
        self._empty = EmptyState(context.theme, "puzzle", self.tr("No skills yet"), about, install)
        self.setLayout(column(self._area, self._empty, spacing=0))
        self._empty.hide()

    def show_skills(self, skills: list[Skill]) -> None:
        if skills != self._skills:
            self._skills = skills
            clear(self._list)
            for skill in skills:
                self._list.addWidget(SkillCard(self._context, skill))
            self._area.setVisible(bool(skills))
            self._empty.setVisible(not skills)
