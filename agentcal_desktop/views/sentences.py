"""The engine's English that the window can show in another language. `language.translated` explains the form."""

from PySide6.QtCore import QT_TRANSLATE_NOOP

# Each is a string of the engine's source, letter for letter.
SENTENCES = (
    # Why a task waits
    QT_TRANSLATE_NOOP("Engine", "On hold until you release or spawn it."),
    QT_TRANSLATE_NOOP("Engine", "It has no project. Add or choose one, or use a scratch folder."),
    QT_TRANSLATE_NOOP("Engine", "The queue is paused."),
    QT_TRANSLATE_NOOP("Engine", "It has used up its budget. Answer in the inbox."),
    QT_TRANSLATE_NOOP("Engine", "Not enough free memory for another agent."),
    QT_TRANSLATE_NOOP("Engine", 'The pipeline "{title}" {words}.'),
    QT_TRANSLATE_NOOP("Engine", "is paused"),
    QT_TRANSLATE_NOOP("Engine", "has not started"),
    QT_TRANSLATE_NOOP("Engine", "Waiting for its start time."),
    QT_TRANSLATE_NOOP("Engine", '"{title}" {words}, or remove the dependency.'),
    QT_TRANSLATE_NOOP("Engine", "failed. Retry it"),
    QT_TRANSLATE_NOOP("Engine", "was archived unfinished. Restore it"),
    QT_TRANSLATE_NOOP("Engine", 'After "{title}"{words}.'),
    QT_TRANSLATE_NOOP("Engine", " and {count} more"),
    QT_TRANSLATE_NOOP("Engine", "Pausing before the next attempt."),
    QT_TRANSLATE_NOOP(
        "Engine", "The repository is not at {path}. Put it back, or correct the project's path."
    ),
    QT_TRANSLATE_NOOP("Engine", "Today's budget is used up."),
    QT_TRANSLATE_NOOP("Engine", "{name} is offline. {words}"),
    QT_TRANSLATE_NOOP("Engine", "{name} has reached its usage limit."),
    QT_TRANSLATE_NOOP("Engine", "The limit of {count} running at once is reached."),
    QT_TRANSLATE_NOOP("Engine", "{name} has no free slot."),
    QT_TRANSLATE_NOOP("Engine", "Its agent was removed. Choose another."),
    QT_TRANSLATE_NOOP(
        "Engine", "Only an agent with full access could take it. Spawn it from the window to allow that."
    ),
    QT_TRANSLATE_NOOP("Engine", "No {type} agent is registered. Add one."),
    QT_TRANSLATE_NOOP("Engine", "Add an agent."),
    # The inbox
    QT_TRANSLATE_NOOP("Engine", '"{title}" is done. Approve to go on, or reject with what must change.'),
    QT_TRANSLATE_NOOP(
        "Engine", "Its budget is used up: {words}. Its work is kept. Allow as much again, or end it?"
    ),
    QT_TRANSLATE_NOOP(
        "Engine", "Today's budget is used up: {words}. Allow as much again, or wait until tomorrow?"
    ),
    QT_TRANSLATE_NOOP("Engine", "${spent} of ${cap}"),
    QT_TRANSLATE_NOOP("Engine", "{spent} of {cap} tokens"),
    QT_TRANSLATE_NOOP("Engine", "{name} is offline, and its tasks wait. {words}"),
    QT_TRANSLATE_NOOP("Engine", "It is not approved after {count} of {most} rounds of review."),
    QT_TRANSLATE_NOOP("Engine", "Pull request #{count} is not ready, {words}."),
    QT_TRANSLATE_NOOP("Engine", "after {count} of {most} follow-ups"),
    QT_TRANSLATE_NOOP("Engine", "and the agent changed nothing"),
    QT_TRANSLATE_NOOP("Engine", "This no longer waits for an answer."),
    # The sandbox
    QT_TRANSLATE_NOOP("Engine", "It was not allowed to run without a sandbox."),
    QT_TRANSLATE_NOOP(
        "Engine",
        "Run the set-up, check and hooks of {name} without a sandbox? "
        "Code that agents write could then do all that you can. {words}",
    ),
    QT_TRANSLATE_NOOP(
        "Engine", "AgentCal has no sandbox for this system. On Windows, run AgentCal in WSL 2 to get one."
    ),
    QT_TRANSLATE_NOOP(
        "Engine", 'bubblewrap is not installed. Install it, for example with "sudo apt install bubblewrap".'
    ),
    QT_TRANSLATE_NOOP("Engine", "The sandbox does not work here: {failure}. {words}"),
    QT_TRANSLATE_NOOP("Engine", "Start AgentCal outside any other sandbox, as macOS does not nest them."),
    QT_TRANSLATE_NOOP(
        "Engine",
        "Allow user namespaces: see the sysctl settings user.max_user_namespaces and "
        "kernel.unprivileged_userns_clone. A container has its own setting.",
    ),
    QT_TRANSLATE_NOOP("Engine", "The sandbox could not be started."),
    QT_TRANSLATE_NOOP("Engine", "The sandbox could not be started: {complaint}"),
    QT_TRANSLATE_NOOP(
        "Engine", "No block of ports is free. Archive finished tasks, so that their worktrees go."
    ),
    # Agents
    QT_TRANSLATE_NOOP("Engine", "{name} is not installed. Install it with: {command}"),
    QT_TRANSLATE_NOOP(
        "Engine", 'The program "{program}" was not found. Install it, or correct the agent\'s command.'
    ),
    QT_TRANSLATE_NOOP("Engine", "{name} is not logged in. {words}"),
    QT_TRANSLATE_NOOP("Engine", 'Run "codex login" in a terminal, or correct its API key.'),
    QT_TRANSLATE_NOOP("Engine", 'Run "claude auth login" in a terminal, or correct its API key.'),
    QT_TRANSLATE_NOOP("Engine", 'Run "gemini" in a terminal and sign in, or set GEMINI_API_KEY.'),
    QT_TRANSLATE_NOOP("Engine", 'Run "opencode auth login" in a terminal.'),
    QT_TRANSLATE_NOOP("Engine", "Log in with its own program, in a terminal."),
    QT_TRANSLATE_NOOP("Engine", "{name} is working on a task. Wait for it, or kill it, first."),
    QT_TRANSLATE_NOOP("Engine", "{name}'s account needs attention: {words}"),
    QT_TRANSLATE_NOOP("Engine", "{name} {version} is too old. Update it to {tested} or later."),
    # How a run ended
    QT_TRANSLATE_NOOP(
        "Engine", "The plan's limit is reached, and this agent is not allowed paid extra usage."
    ),
    QT_TRANSLATE_NOOP("Engine", "Killed on request."),
    QT_TRANSLATE_NOOP("Engine", "Stopped on request."),
    QT_TRANSLATE_NOOP("Engine", "Stopped before it began."),
    QT_TRANSLATE_NOOP("Engine", "Stopped at a budget."),
    QT_TRANSLATE_NOOP("Engine", "The system stopped the run."),
    QT_TRANSLATE_NOOP("Engine", "Ended at its budget. Its work is kept in its worktree."),
    QT_TRANSLATE_NOOP("Engine", "Exited with code {code}."),
    QT_TRANSLATE_NOOP("Engine", "Ended by signal {count}."),
    QT_TRANSLATE_NOOP("Engine", "Timed out after {words} of work."),
    QT_TRANSLATE_NOOP("Engine", "Stalled: nothing was heard for {words}."),
    QT_TRANSLATE_NOOP("Engine", "{count} minutes"),
    QT_TRANSLATE_NOOP("Engine", "{count} seconds"),
    QT_TRANSLATE_NOOP("Engine", "The project's check failed. {words}"),
    QT_TRANSLATE_NOOP("Engine", '"{title}" did not complete. {words}'),
    QT_TRANSLATE_NOOP("Engine", "Rejected in review. {comment}"),
    QT_TRANSLATE_NOOP("Engine", "Its pull request was closed without being merged. Retry to open another."),
    # Refusals about tasks
    QT_TRANSLATE_NOOP("Engine", "The task is running. Kill it first."),
    QT_TRANSLATE_NOOP("Engine", "The task is not running, so no agent would hear this. {words} instead."),
    QT_TRANSLATE_NOOP("Engine", "Edit its description"),
    QT_TRANSLATE_NOOP("Engine", "Revise it"),
    QT_TRANSLATE_NOOP(
        "Engine", "This task cannot be revised. Restore it if it is archived, or make a new one."
    ),
    QT_TRANSLATE_NOOP("Engine", "This is a stage of a pipeline. Delete the pipeline."),
    QT_TRANSLATE_NOOP(
        "Engine", "The task already has work in its project. Make a new task for the other project."
    ),
    QT_TRANSLATE_NOOP("Engine", "These dependencies would form a cycle: {path}. Remove one of them."),
    QT_TRANSLATE_NOOP("Engine", "There is no task with the id {id}."),
    QT_TRANSLATE_NOOP("Engine", "This task has no folder yet. It gets one when it starts."),
    QT_TRANSLATE_NOOP("Engine", "The folder {path} no longer exists."),
    QT_TRANSLATE_NOOP(
        "Engine", "No terminal was found. Install one, or name yours in the TERMINAL environment variable."
    ),
    # Merging
    QT_TRANSLATE_NOOP(
        "Engine", "The work conflicts with {branch} in {files}. Hand the conflict to the agent."
    ),
    QT_TRANSLATE_NOOP("Engine", "The work conflicts with {branch}. Hand the conflict to the agent."),
    QT_TRANSLATE_NOOP(
        "Engine", "The checkout {path} has uncommitted edits in {files}. Commit, stash or move them first."
    ),
    QT_TRANSLATE_NOOP("Engine", "The task is merged already."),
    QT_TRANSLATE_NOOP("Engine", "AgentCal has made no branch for this task."),
    QT_TRANSLATE_NOOP("Engine", "This is a stage. Its work is merged with its pipeline."),
    QT_TRANSLATE_NOOP("Engine", "Its pull request is a draft. Mark it as ready for review first."),
    QT_TRANSLATE_NOOP("Engine", 'Its pull request is stacked on that of "{title}". Merge that one first.'),
    QT_TRANSLATE_NOOP("Engine", "{host} does not accept the token. Enter a new one in Settings."),
    QT_TRANSLATE_NOOP("Engine", "No git host is set up for {host}. Add it in Settings."),
    # Landing
    QT_TRANSLATE_NOOP("Engine", "The work conflicts with {branch} in {files}."),
    QT_TRANSLATE_NOOP("Engine", 'It builds on "{title}", which conflicts with {branch} in {files}.'),
    QT_TRANSLATE_NOOP("Engine", 'It builds on "{title}", which conflicts with {branch}. Resolve that first.'),
    QT_TRANSLATE_NOOP(
        "Engine", 'It builds on "{title}", which has a conflict of its own. Resolve that first.'
    ),
    QT_TRANSLATE_NOOP(
        "Engine", 'It builds on "{title}", which is being worked on again and has to land first.'
    ),
    QT_TRANSLATE_NOOP(
        "Engine", 'It carries the work of "{title}", which {words}. Keep that work or drop it first.'
    ),
    QT_TRANSLATE_NOOP("Engine", "was deleted"),
    QT_TRANSLATE_NOOP("Engine", "has failed since"),
    QT_TRANSLATE_NOOP("Engine", "was discarded"),
    QT_TRANSLATE_NOOP("Engine", "Later work in {branch} has changed the same lines of {files}."),
    QT_TRANSLATE_NOOP("Engine", "It was not reverted. {words}"),
    QT_TRANSLATE_NOOP("Engine", "It was not merged. {words}"),
    QT_TRANSLATE_NOOP("Engine", "It was not merged automatically. {words}"),
    QT_TRANSLATE_NOOP("Engine", "It is being reverted."),
    QT_TRANSLATE_NOOP("Engine", "It was cancelled."),
    QT_TRANSLATE_NOOP("Engine", "has left the base branch"),
    QT_TRANSLATE_NOOP("Engine", "was reverted"),
    QT_TRANSLATE_NOOP(
        "Engine",
        'The work of "{title}", which it builds on, {words}. '
        "Bring that back or remove the dependency, then start this task.",
    ),
    QT_TRANSLATE_NOOP(
        "Engine",
        'The branch of "{title}", which it builds on, is no longer in the repository. '
        "Restore the branch or remove the dependency, then start this task.",
    ),
    QT_TRANSLATE_NOOP("Engine", "The project's check is running on the result of the merge."),
    QT_TRANSLATE_NOOP("Engine", "The project's base branch has been changed since this was asked for."),
    QT_TRANSLATE_NOOP("Engine", "The work has changed since it was shown. Look at it again, then merge."),
    QT_TRANSLATE_NOOP("Engine", "The task has gone back to work, or was put away."),
    QT_TRANSLATE_NOOP("Engine", "The task is being merged."),
    QT_TRANSLATE_NOOP(
        "Engine",
        "The rules of {branch} ask for a branch that is up to date. "
        "It is being updated, and can be merged once its checks have passed again.",
    ),
    QT_TRANSLATE_NOOP(
        "Engine",
        "Its branch holds commits that are not to land in {branch}. "
        "It is being updated, and can be merged once its checks have passed again.",
    ),
    QT_TRANSLATE_NOOP("Engine", '"{title}", which it was to build on, was deleted.'),
    # Refusals of the forms
    QT_TRANSLATE_NOOP("Engine", 'This repository is already the project "{name}".'),
    QT_TRANSLATE_NOOP("Engine", "There is no folder {path}. Give the full path of a git repository."),
    QT_TRANSLATE_NOOP(
        "Engine", "{path} is not a git repository that can be worked in. git says: {complaint}"
    ),
    QT_TRANSLATE_NOOP(
        "Engine", "{path} has no commit yet. Make a first commit, so that agents have a branch to start from."
    ),
    QT_TRANSLATE_NOOP("Engine", 'There is no branch "{branch}" in {path}. It has: {branches}.'),
    QT_TRANSLATE_NOOP("Engine", '"{title}" is running in this project. Wait for it, or kill it, first.'),
    QT_TRANSLATE_NOOP("Engine", "swarm_dir: there is no folder {path}."),
    QT_TRANSLATE_NOOP("Engine", 'name: there is already a schedule called "{name}".'),
    QT_TRANSLATE_NOOP("Engine", 'name: there is already a channel called "{name}".'),
    QT_TRANSLATE_NOOP(
        "Engine",
        "url: this is neither a webhook's address nor a complete Apprise URL, such as ntfys://host/topic.",
    ),
    QT_TRANSLATE_NOOP("Engine", "The service could not be reached."),
    QT_TRANSLATE_NOOP("Engine", "folder: there is no folder {path}. Give its full path."),
    QT_TRANSLATE_NOOP("Engine", "rule: the project has no agent hours to place work in. Set them first."),
    QT_TRANSLATE_NOOP("Engine", "The task's project has no agent hours. Set them on the Sources page."),
    QT_TRANSLATE_NOOP("Engine", "The project already has this source."),
    QT_TRANSLATE_NOOP("Engine", "The notes are empty."),
    QT_TRANSLATE_NOOP("Engine", "Notes are read from Markdown, text and .docx files."),
    QT_TRANSLATE_NOOP("Engine", 'timezone: "{name}" is not an IANA zone name, such as Asia/Shanghai or UTC.'),
    QT_TRANSLATE_NOOP("Engine", "cron_expr: the names that can be used are {names}."),
    QT_TRANSLATE_NOOP(
        "Engine",
        "cron_expr: give five fields (minute, hour, day-of-month, month, day-of-week), "
        "or six with the second first. This has {count}.",
    ),
    QT_TRANSLATE_NOOP(
        "Engine", "cron_expr: the day-of-month and day-of-week fields never meet, so it would never fire."
    ),
    QT_TRANSLATE_NOOP("Engine", 'cron_expr: the {words} field, "{given}", is not valid. Use {more_words}.'),
    QT_TRANSLATE_NOOP("Engine", "second"),
    QT_TRANSLATE_NOOP("Engine", "minute"),
    QT_TRANSLATE_NOOP("Engine", "hour"),
    QT_TRANSLATE_NOOP("Engine", "day-of-month"),
    QT_TRANSLATE_NOOP("Engine", "month"),
    QT_TRANSLATE_NOOP("Engine", "day-of-week"),
    QT_TRANSLATE_NOOP("Engine", "0 to 59"),
    QT_TRANSLATE_NOOP("Engine", "0 to 23"),
    QT_TRANSLATE_NOOP("Engine", "a day that the month has, from 1 to 31, or L for the last"),
    QT_TRANSLATE_NOOP("Engine", "1 to 12, or JAN to DEC"),
    QT_TRANSLATE_NOOP("Engine", "0 to 7 (both are Sunday), or SUN to SAT"),
)

# Why a merge fails the check. The engine puts these together from parts.
CHECK_FAILURES = (
    QT_TRANSLATE_NOOP("Engine", "It fails the project's check on top of {branch}."),
    QT_TRANSLATE_NOOP("Engine", "{branch} fails the project's check by itself."),
    QT_TRANSLATE_NOOP(
        "Engine", "It fails the project's check with the tasks ahead of it. More checks will say which."
    ),
    QT_TRANSLATE_NOOP("Engine", "It fails the project's check together with {titles}."),
    QT_TRANSLATE_NOOP("Engine", "It fails the project's check without this work."),
)

# Whom the sandbox blocked, and a fix for it. The engine puts these together from parts.
SANDBOX_PARTS = (
    QT_TRANSLATE_NOOP("Engine", "The project's set-up"),
    QT_TRANSLATE_NOOP("Engine", "The project's check"),
    QT_TRANSLATE_NOOP("Engine", "Your {name} hook"),
    QT_TRANSLATE_NOOP("Engine", "An agent in {name}"),
    QT_TRANSLATE_NOOP("Engine", "AppArmor keeps bubblewrap from making namespaces. Allow it with: {command}"),
)

# The usual explanations of a schedule, which are put together from parts.
RECURRENCES = (
    QT_TRANSLATE_NOOP("Engine", "At {clock} every day"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} and {later} every day"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} on Monday through Friday"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} on Saturday and Sunday"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} on Sunday and Saturday"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} on {days}"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} on the first day of every month"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} on the {count}th day of every month"),
    QT_TRANSLATE_NOOP("Engine", "At {clock} on the last day of every month"),
    QT_TRANSLATE_NOOP("Engine", "At the start of every hour"),
    QT_TRANSLATE_NOOP("Engine", "At minute {count} of every hour"),
    QT_TRANSLATE_NOOP("Engine", "Every {count}th minute of every hour"),
    QT_TRANSLATE_NOOP("Engine", "Every second"),
    QT_TRANSLATE_NOOP("Engine", "Every minute"),
    QT_TRANSLATE_NOOP("Engine", "Every hour"),
    QT_TRANSLATE_NOOP("Engine", "Every day"),
    QT_TRANSLATE_NOOP("Engine", "Every {count} seconds"),
    QT_TRANSLATE_NOOP("Engine", "Every {count} minutes"),
    QT_TRANSLATE_NOOP("Engine", "Every {count} hours"),
    QT_TRANSLATE_NOOP("Engine", "Every {count} days"),
)

# The titles and descriptions of the templates and roles that come with AgentCal.
LIBRARY = (
    QT_TRANSLATE_NOOP("Engine", "Software factory"),
    QT_TRANSLATE_NOOP("Engine", "Design, split, build"),
    QT_TRANSLATE_NOOP(
        "Engine",
        "Analysis, architecture, development, testing and release. You approve the first and the last.",
    ),
    QT_TRANSLATE_NOOP(
        "Engine",
        "A planner splits the work among up to eight workers. You approve the plan; one reviewer judges the whole.",
    ),
    QT_TRANSLATE_NOOP(
        "Engine",
        "A reviewed design is split into tasks that you approve. Each is then built, reviewed and tested.",
    ),
    QT_TRANSLATE_NOOP("Engine", "Analyst"),
    QT_TRANSLATE_NOOP("Engine", "Architect"),
    QT_TRANSLATE_NOOP("Engine", "Developer"),
    QT_TRANSLATE_NOOP("Engine", "Release"),
    QT_TRANSLATE_NOOP("Engine", "Reviewer"),
    QT_TRANSLATE_NOOP("Engine", "Tester"),
    QT_TRANSLATE_NOOP("Engine", "You turn a wish into requirements that can be built and tested."),
    QT_TRANSLATE_NOOP("Engine", "You decide how a change fits the code that exists."),
    QT_TRANSLATE_NOOP("Engine", "You build what was designed, and leave the code better to read."),
    QT_TRANSLATE_NOOP("Engine", "You make a finished change ready to ship."),
    QT_TRANSLATE_NOOP("Engine", "You judge a change as the person who must maintain it."),
    QT_TRANSLATE_NOOP("Engine", "You find out whether the work does what was asked."),
)
