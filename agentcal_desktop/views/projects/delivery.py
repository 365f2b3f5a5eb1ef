"""The project form's Delivery tab."""

from PySide6.QtWidgets import QCheckBox, QWidget

from agentcal_desktop.domain.records import Project
from agentcal_desktop.views.forms.form import Values, captioned, side_by_side
from agentcal_desktop.views.widgets.buttons import Segmented
from agentcal_desktop.views.widgets.inputs import LineInput
from agentcal_desktop.views.widgets.labels import Label
from agentcal_desktop.views.widgets.layouts import STRETCH, boxed, column


class DeliveryPage(QWidget):
    def __init__(self, project: Project | None, check_command: LineInput) -> None:
        super().__init__()
        self._project, self._check_command = project, check_command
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
        self._check_command.textChanged.connect(self._show_delivery)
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
        layout = column(
            column(choices, self._about_delivery, spacing=6),
            self._pull_request_options,
            column(self.auto_merge, self._about_auto_merge, spacing=4),
            STRETCH,
            spacing=12,
        )
        self.setLayout(layout)
        if project:
            self._load(project)
        self._show_delivery()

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
        elif self._check_command.text().strip():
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

    def _load(self, project: Project) -> None:
        self.delivery.set_value(project.delivery)
        self.merge_method.set_value(project.merge_method)
        self.remote.setText(project.remote)
        self.upstream_remote.setText(project.upstream_remote or "")
        self.review_bots.setText(", ".join(project.review_bots))
        self.draft_pull_requests.setChecked(project.draft_pull_requests)
        self.auto_merge.setChecked(project.auto_merge)
        self.wait_for_merge.setChecked(project.wait_for_merge)

    def values(self) -> Values:
        return {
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
        }
