"""The form that adds a git repository, or changes how one is used."""

import math
import shlex
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLayout, QStackedWidget, QTabBar, QWidget

from agentcal_desktop.domain.errors import Invalid
from agentcal_desktop.domain.records import Project
from agentcal_desktop.views.context import Context
from agentcal_desktop.views.forms.form import Form, Values, captioned, field, side_by_side
from agentcal_desktop.views.swarm.offer import SwarmOffer
from agentcal_desktop.views.widgets.buttons import Button, Segmented
from agentcal_desktop.views.widgets.focus import tab_as_laid_out
from agentcal_desktop.views.widgets.inputs import Combo, LineInput, NumberInput, TextInput
from agentcal_desktop.views.widgets.labels import Hairline, Label
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column, row


def _command_text(command: str | list[str] | None) -> str:
    return shlex.join(command) if isinstance(command, list) else command or ""


def _minutes(seconds: int) -> int:
    return math.ceil(seconds / 60)


class ProjectForm(Form):
    def __init__(self, context: Context, parent: QWidget, project: Project | None = None) -> None:
        super().__init__(context, parent)
        self._project = project
        self.path = LineInput(self.tr("Repository folder"), self.tr("The folder of a git repository"))
        self.name = LineInput(self.tr("Name"), self.tr("The folder's name"))
        self.base_branch = LineInput(self.tr("Base branch"), self.tr("The repository's default"))
        self.setup_command = LineInput(self.tr("Setup command"), self.tr("For example: npm ci"))
        self.copy_files = TextInput(self.tr("Files to copy"), self.tr("For example: .env"))
        self.copy_files.setFixedHeight(64)
        self.is_default = QCheckBox(self.tr("Use for new tasks unless another is chosen"))
        browse = Button(self.tr("Browse…"), icon="folder-open", theme=context.theme)
        browse.clicked.connect(self._browse)

        self.body.addWidget(
            field(
                self.path.accessibleName(),
                row(self.path, browse),
                self.tr(
                    "Each task works in its own worktree, on its own branch. Your checkout is not touched."
                ),
            )
        )
        self.swarm = SwarmOffer()
        self.body.addWidget(self.swarm)
        pages = {
            self.tr("General"): self._general_page(),
            self.tr("Checks and reviews"): self._checks_page(),
            self.tr("Delivery"): self._delivery_page(),
        }
        self.tabs, stack = QTabBar(), QStackedWidget()
        self.tabs.setAccessibleName(self.tr("Options"))
        self.tabs.setExpanding(False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for title, page in pages.items():
            self.tabs.addTab(title)
            stack.addWidget(boxed(column(page, STRETCH, spacing=0)))
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self._options = boxed(column(self.tabs, Hairline(), 14, stack, spacing=0))
        self._more = Button(self.tr("More options"), "ghost", icon="sliders-horizontal", theme=context.theme)
        self._more.clicked.connect(self._show_options)
        self.body.addWidget(self._options)
        self.buttons.insertWidget(0, self._more)
        (self._more if project else self._options).hide()
        self.is_default.setVisible(any(other != project for other in context.engine.projects.all()))
        if project:
            self._load(project)
            self.ready(self.tr("Edit project"), self.tr("Save"), self.name)
        else:
            self.ready(self.tr("Add a project"), self.tr("Add project"), self.path)
            self.path.textChanged.connect(self.swarm.look_in)
            self.path.textChanged.connect(self.fit)
        self._show_delivery()
        tab_as_laid_out(self)

    def _general_page(self) -> QLayout:
        return column(
            side_by_side(captioned(self.name), captioned(self.base_branch)),
            captioned(self.setup_command, self.tr("Runs in each new worktree, and before each check.")),
            captioned(self.copy_files, self.tr("One a line. Copied into each worktree and never committed.")),
            self.is_default,
            spacing=12,
        )

    def _checks_page(self) -> QLayout:
        self.check_command = LineInput(self.tr("Check command"), self.tr("For example: npm test"))
        agents = [
            (None, self.tr("Nobody")),
            *((one.id, one.name) for one in self.context.engine.agents.all()),
        ]
        self.reviewers = [Combo(self.tr("Reviewer {n}").format(n=n), agents) for n in (1, 2, 3)]
        self.max_rounds = NumberInput(self.tr("Rounds"), 1, 20, 3)
        self.max_rounds.setFixedWidth(100)
        self.check_minutes = NumberInput(self.tr("Time limit"), 1, 4320, 30, self.tr(" min"))
        self.check_minutes.setFixedWidth(110)
        check = row(captioned(self.check_command), captioned(self.check_minutes), spacing=12)
        check.setStretch(0, 1)
        about = self.tr(
            "Runs after the agent, and on the result of each merge. "
            "If it fails on the agent's own work, the agent gets the output and tries again."
        )
        return column(
            column(check, Label(about, "small", wrap=True), spacing=4),
            field(
                self.tr("Reviewers"),
                row(*self.reviewers),
                self.tr("Each reads the changes and cannot edit them. A rejection goes back to the author."),
            ),
            captioned(
                self.max_rounds,
                self.tr("Of reviews, and of fixes to a pull request, before you are asked to decide."),
            ),
            spacing=12,
        )

    def _delivery_page(self) -> QLayout:
        ways = {"branch": self.tr("A branch"), "pull_request": self.tr("A pull request")}
        self.delivery = Segmented(ways, self.tr("Finished work becomes"))
        self.delivery.changed.connect(self._change_delivery)
        methods = {"merge": self.tr("Merge"), "squash": self.tr("Squash"), "rebase": self.tr("Rebase")}
        self.merge_method = Segmented(methods, self.tr("Merge method"))
        self._about_delivery = Label(role="small", wrap=True)
        self.remote = LineInput(self.tr("Remote"), "origin", "origin")
        self.upstream_remote = LineInput(self.tr("Upstream remote"), self.tr("Only for a fork"))
        self.upstream_remote.setToolTip(
            self.tr("Where pull requests are opened, if not where branches are pushed.")
        )
        self.review_bots = LineInput(self.tr("Review bots"), self.tr("Logins, with commas"))
        self.review_bots.setToolTip(
            self.tr("Their reviews go to the agent, as those of people with write access do.")
        )
        self.draft_pull_requests = QCheckBox(self.tr("Open pull requests as drafts"))
        self.auto_merge, self._about_auto_merge = QCheckBox(), Label(role="small", wrap=True)
        self.check_command.textChanged.connect(self._show_delivery)
        self.wait_for_merge = QCheckBox(self.tr("Start dependent tasks only after the merge"))
        stacking = self.tr(
            "Otherwise they start on top of the open pull request, so a chain finishes overnight."
        )
        self._pull_request_options = boxed(
            column(
                side_by_side(*map(captioned, (self.remote, self.upstream_remote, self.review_bots))),
                self.draft_pull_requests,
                column(self.wait_for_merge, Label(stacking, "small", wrap=True), spacing=4),
                spacing=12,
            )
        )
        choices = side_by_side(captioned(self.delivery), captioned(self.merge_method))
        return column(
            column(choices, self._about_delivery, spacing=6),
            self._pull_request_options,
            column(self.auto_merge, self._about_auto_merge, spacing=4),
            spacing=12,
        )

    def _show_delivery(self) -> None:
        is_local = self.delivery.value() == "branch"
        self._pull_request_options.setVisible(not is_local)
        self._about_delivery.setText(
            self.tr("You merge it from the task with one click. No remote is needed.")
            if is_local
            else self.tr("On GitHub, Gitea or Forgejo. Give the host's token in Settings, under Git hosts.")
        )
        if not is_local:
            choice, about = self.tr("Merge without asking once CI passes"), ""
        elif self.check_command.text().strip():
            choice = self.tr("Merge without asking once the check passes")
            about = self.tr(
                "Work lands in the base branch before you have read it. "
                "Conflicts and failed checks go back to the agent."
            )
        else:
            choice = self.tr("Merge without asking")
            about = self.tr(
                "This project has no check command, so work lands in the base branch unread and untested."
            )
        self.auto_merge.setText(choice)
        self._about_auto_merge.say(about)

    def _change_delivery(self) -> None:
        """Consent to one kind of automatic merge is not consent to the other."""
        saved = self._project
        self.auto_merge.setChecked(
            bool(saved and saved.auto_merge and saved.delivery == self.delivery.value())
        )
        self._show_delivery()

    def _show_options(self) -> None:
        self._options.show()
        self.tabs.setFocus()
        self._more.hide()
        middle = self.geometry().center()
        self.fit()
        self.move(self.x(), max(0, middle.y() - self.height() // 2))  # or it would grow off the screen

    def _load(self, project: Project) -> None:
        self.path.setText(project.path)
        self.name.setText(project.name)
        self.base_branch.setText(project.base_branch)
        self.setup_command.setText(_command_text(project.setup_command))
        self.check_command.setText(_command_text(project.check_command))
        for combo, agent_id in zip(self.reviewers, project.reviewers, strict=False):
            combo.set_value(agent_id)
        self.max_rounds.setValue(project.max_rounds)
        self.delivery.set_value(project.delivery)
        self.merge_method.set_value(project.merge_method)
        self.remote.setText(project.remote)
        self.upstream_remote.setText(project.upstream_remote or "")
        self.review_bots.setText(", ".join(project.review_bots))
        self.draft_pull_requests.setChecked(project.draft_pull_requests)
        self.check_minutes.setValue(_minutes(project.check_timeout_seconds))
        self.auto_merge.setChecked(project.auto_merge)
        self.wait_for_merge.setChecked(project.wait_for_merge)
        self.copy_files.set_text("\n".join(project.copy_files))
        self.is_default.setChecked(project.is_default)
        self.is_default.setEnabled(not project.is_default)  # it moves when another project is chosen

    def values(self) -> Values:
        return {
            "path": self.path.text().strip(),
            "name": self.name.text().strip(),
            "base_branch": self.base_branch.text().strip(),
            "setup_command": self.setup_command.text().strip() or None,
            "copy_files": [line.strip() for line in self.copy_files.text().splitlines() if line.strip()],
            "is_default": self.is_default.isChecked(),
            "check_command": self.check_command.text().strip() or None,
            "check_timeout_seconds": self._check_seconds(),
            "reviewers": [combo.value() for combo in self.reviewers if combo.value()],
            "max_rounds": self.max_rounds.value(),
            "delivery": self.delivery.value(),
            "merge_method": self.merge_method.value(),
            "remote": self.remote.text().strip() or "origin",
            "upstream_remote": self.upstream_remote.text().strip() or None,
            "review_bots": self.review_bots.text()
            .replace(",", " ")
            .replace("\N{FULLWIDTH COMMA}", " ")
            .split(),
            "draft_pull_requests": self.draft_pull_requests.isChecked(),
            "auto_merge": self.auto_merge.isChecked(),
            "wait_for_merge": self.wait_for_merge.isChecked(),
            "swarm_dir": self.swarm.chosen(),
        }

    def _check_seconds(self) -> int:
        """A limit that the API set in seconds stays as it is until the minutes are changed."""
        minutes, saved = self.check_minutes.value(), self._project and self._project.check_timeout_seconds
        return saved if saved and _minutes(saved) == minutes else minutes * 60

    async def save(self) -> None:
        from agentcal_desktop.services.inputs import ProjectInput

        if not self.path.text().strip():
            self.path.setFocus()
            raise Invalid(self.tr("Choose the repository's folder."))
        projects, changes = self.context.engine.projects, self.changes()
        for name in ("name", "base_branch"):
            if changes.get(name) == "":
                del changes[name]  # left empty, it stays as it was
        if self._project is None:
            added = await projects.create(ProjectInput.parse(changes))
            if self.swarm.found:
                self.context.engine.swarms.withdraw_offer(added.id)  # it was asked here
        elif changes:
            await projects.update(self._project.id, ProjectInput.parse(changes))

    def _browse(self) -> None:
        chooser = QFileDialog(self, self.tr("Choose a git repository"), self.path.text() or str(Path.home()))
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setFileMode(QFileDialog.FileMode.Directory)
        chooser.setOption(QFileDialog.Option.ShowDirsOnly)
        chooser.fileSelected.connect(self.path.setText)
        chooser.open()
