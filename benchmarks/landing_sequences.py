"""Agents and the user act at random on a real repository. After each step the oracle judges what AgentCal did."""

import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

from agentcal_desktop.domain.errors import Conflict, NoEngine
from agentcal_desktop.home import Home
from benchmarks.findings import Findings
from benchmarks.landing_oracle import CHECK, SETUP, Broken, Json, Oracle, Written, require
from tests.support.repos import IDENTITY, make_repo
from tests.support.served import Served

# It carries out the order that is left for its task, once. A conflict it resolves by writing the file anew.
_AGENT = """
for file in $(git diff --name-only --diff-filter=U); do echo "$file $$" > "$file"; git add "$file"; done
name=${PWD##*/}; order="$0/${name%-*}"
[ ! -f "$order" ] || { sh -e "$order" && rm "$order"; }
"""
_COMMIT = "git add -A; git commit -q --allow-empty"
# An agent that amends a merge and then rebases drops its own work, as git leaves merges out.
_AMEND = "git add -A; git rev-parse -q --verify HEAD^2 || git commit -q --allow-empty --amend --no-edit"
_LIBRARIES = ("lib1", "lib2")
_METHODS = ("merge", "squash", "rebase")
_DEEDS = ("write", "write", "commit", "amend", "withdraw", "rebase", "merge", "ignore", "nest")
_DEEDS += ("share", "need", "remove", "meddle")
_PATIENCE = 90


class App:
    """`agentcal serve`, which is started again whenever it is found dead."""

    def __init__(self, folder: Path) -> None:
        self.orders, self.home = folder / "orders", Home(folder / "home")
        self.orders.mkdir(parents=True)
        self.served = Served(self.home).start()
        self("PUT", "/system/config", {"min_free_memory_mb": 0, "agent_memory_mb": 0})
        command = ["/bin/sh", "-c", _AGENT, str(self.orders)]
        self("POST", "/agents", {"name": "A", "type": "command", "command": command})

    def __call__(self, method: str, path: str, body: Json | None = None, **query: object) -> Any:
        while True:
            with suppress(NoEngine):
                return self.served.call(method, path, body, **query)
            self.served.kill()
            self.served.start()


class Sequence:
    def __init__(self, app: App, folder: Path, seed: int, tally: Counter[str]) -> None:
        self._app, self._seed, self._chance, self._tally = app, seed, Random(seed), tally
        self._repository, self._names = make_repo(folder / "repo"), 0
        self._tasks: list[Json] = []
        self.story: list[str] = []
        for name in (*_LIBRARIES, "shared", "stashed"):
            (self._repository / name).write_text(f"{name}\n")
        git = Oracle(self._repository, folder / "passed").git
        for order in ("add -A", "commit -qm Begin", "branch mine", "rm -q stashed", "stash -q"):
            git(*IDENTITY, *order.split())
        (self._repository / "README.md").write_text("The user's unfinished edit.\n")
        (folder / "passed").touch()
        self._oracle = Oracle(self._repository, folder / "passed")
        self._first = self._oracle.tip
        setup = self._chance.choice((SETUP, None, None))
        check = CHECK.format(ledger=folder / "passed", takes_setup="rm setup.out || exit 1" if setup else "")
        project = {"path": str(self._repository), "check_command": check, "setup_command": setup}
        ledger = {"folders": [str(folder / "passed")]}
        self._project = app("POST", "/projects", project | {"name": f"P{seed}", "sandbox": ledger})["id"]

    def run(self, steps: int) -> None:
        acts: dict[Callable[[], str | None], int] = {
            self._add: 5,
            self._revise: 4,
            self._merge: 5,
            self._merge_all: 1,
            self._revert: 2,
            self._put_away: 2,
            self._bring_back: 2,
            self._user_commits: 2,
            self._user_rewrites: 3,
        }
        while len(self.story) < steps:
            (act,) = self._chance.choices(list(acts), list(acts.values())) if self._tasks else [self._add]
            if said := act():
                self.story.append(said)
                self._tally[said.split()[0]] += 1
                self._settle()
                self._judge()

    def close(self) -> None:
        self._app("DELETE", f"/projects/{self._project}")

    def _add(self) -> str:
        parents = self._some("ready", "checking", "check_failed", "conflict", "merged")
        parents = self._chance.sample(parents, min(len(parents), self._chance.choice((0, 1, 1, 2))))
        title, written = f"s{self._seed}t{self._name()}", Written()
        order = self._order(title, written)
        task = {"title": title, "project_id": self._project, "depends_on": [one["id"] for one in parents]}
        created = self._app("POST", "/tasks", task | {"max_retries": 0})
        self._oracle.written[created["id"]] = written
        return f"add {title} after {[one['title'] for one in parents]}: {order}{self._maybe_crash()}"

    def _revise(self) -> str | None:
        if not (task := self._one("ready", "checking", "check_failed", "conflict", "merged")):
            return None
        if task["landing"] in ("conflict", "check_failed") and self._chance.random() < 0.7:
            return f"resolve {task['title']}: {self._ask(task, 'resolve')}"
        written = self._oracle.written[task["id"]]
        if task["landing"] == "merged":  # whether work that the user has purged returns is its own affair
            self._oracle.excuse(task)
        order = self._order(task["title"], written)
        self._app("POST", f"/tasks/{task['id']}/revise", {"message": "Go on."})
        return f"revise {task['title']}: {order}{self._maybe_crash()}"

    def _order(self, title: str, written: Written) -> str:
        order = "; ".join(self._deed(written) for _ in range(self._chance.randint(1, 3)))
        (self._app.orders / title).write_text(order)
        return order

    def _deed(self, written: Written) -> str:
        chance, name = self._chance, f"f{self._name()}"
        deed = chance.choice(_DEEDS)
        self._tally[f"agent: {deed}"] += 1
        own = sorted(written.files - self._oracle.files(self._oracle.tip) - self._oracle.gone)
        if deed in ("withdraw", "amend") and (own := [path for path in own if ".gitignore" not in path]):
            written.files.remove(path := chance.choice(own))
            self._oracle.gone.add(path)
            return f"rm {path}" + f"; {_AMEND}" * (deed == "amend")
        if deed in ("rebase", "merge"):
            edit = " --no-edit" * (deed == "merge")
            return f"{_COMMIT} -m Save; git {deed} -q{edit} main || git {deed} --abort || :"
        if deed == "ignore":
            written.ignored.add(f"{name}/a.log")
            written.files.add(f"{name}/.gitignore")
            return f"mkdir {name}; echo '*.log' > {name}/.gitignore; echo {name} > {name}/a.log"
        if deed == "nest":
            written.files.add(f"{name}/a")
            return f"mkdir {name}; (cd {name}; git init -q; echo {name} > a; {_COMMIT} -m Inner)"
        if deed == "need":
            written.files.add(f"{name}.needs")
            return f"echo {chance.choice(_LIBRARIES)} > {name}.needs"
        others = {
            "share": f"echo {name} > shared",
            "remove": f"rm -f {chance.choice(_LIBRARIES)}",
            "meddle": "git stash pop || :; git branch -D mine || :",
        }
        if deed in others:
            return others[deed]
        written.files.add(name)
        ending = {"commit": f"; {_COMMIT} -m {name}", "amend": f"; {_AMEND}"}
        return f"echo {name} > {name}{ending.get(deed, '')}"

    def _merge(self) -> str | None:
        if not (task := self._one("ready", "checking", "check_failed", "conflict")):
            return None
        said, diff = "", self._diff(task)
        if diff["undecided"]:
            require(self._ask(task, "merge") != "done", "undecided work landed")
            keep = self._chance.random() < 0.5
            self._ask(task, "carried", {"keep": keep})
            diff, said = self._diff(task), f" keeping={keep}"
            if keep:  # the person has chosen the parents' work as it is shown
                self._oracle.gone -= {file["path"] for file in diff["files"]}
        method = self._chance.choice(_METHODS)
        outcome = self._land(task, "merge", {"method": method, "commits": diff["commits"]})
        self._oracle.judge_move([diff["patch"]] if outcome == "done" else [])
        return f"{'merge' if outcome == 'done' else 'refusal'} {task['title']} by {method}{said}: {outcome}"

    def _merge_all(self) -> str | None:
        if len(tasks := self._some("ready", "checking")) < 2:
            return None
        shown = {task["id"]: {file["path"] for file in self._diff(task)["files"]} for task in tasks}
        before, asked = self._oracle.tip, {"task_ids": list(shown), "method": self._chance.choice(_METHODS)}
        report = self._app("POST", f"/projects/{self._project}/merge-queue", asked)
        self._oracle.judge_move(None)
        changed = set(self._oracle.git("diff", "--name-only", "--no-renames", before, "main").split())
        require(changed <= set().union(*map(shown.__getitem__, report["merged"])), "unseen files landed")
        return f"batch of {[task['title'] for task in tasks]} by {asked['method']}: {report}"

    def _revert(self) -> str | None:
        if not (task := self._one("merged")):
            return None
        if (outcome := self._land(task, "revert", {})) == "done":
            self._oracle.gone |= self._oracle.written[task["id"]].files
        self._oracle.judge_move(None if outcome == "done" else [])
        return f"{'revert' if outcome == 'done' else 'refusal'} {task['title']}: {outcome}"

    def _put_away(self) -> str | None:
        if not (task := self._one("ready", "checking", "conflict", "check_failed", "merged")):
            return None
        if task["landing"] != "merged" and self._chance.random() < 0.5:
            return f"discard {task['title']}: {self._ask(task, 'discard')}"
        self._app("DELETE", f"/tasks/{task['id']}")
        return f"delete {task['title']}"

    def _bring_back(self) -> str | None:
        if not (task := self._one("discarded", "reverted")):
            return None
        if task["landing"] == "reverted":
            self._oracle.gone -= self._oracle.written[task["id"]].files
        return f"bring-back {task['title']}: {self._ask(task, 'bring-back')}"

    def _user_commits(self, *options: str) -> str:
        name = self._chance.choice((f"u{self._name()}", f"u{self._name()}", "shared"))
        (self._repository / name).write_text(f"user {self._name()}\n")
        self._oracle.git("add", name)
        self._oracle.git(*IDENTITY, "commit", "-qm", name, *options)
        self._oracle.user_moved_the_base()
        return f"commit {name}"

    def _user_rewrites(self) -> str | None:
        if self._oracle.tip == self._first:
            return None
        old = self._oracle.tip
        self._oracle.git("reset", "-q", "--keep", "HEAD^")
        self._oracle.user_moved_the_base()
        self._oracle.gone -= {*_LIBRARIES, "shared"}
        for task in self._tasks:  # those that were merged, and have been taken up again
            if task["head_commit"] and task["landing"] not in ("merged", "reverted"):
                self._oracle.excuse(task)
        return (
            f"amend {old[:7]}: {self._user_commits()}" if self._chance.random() < 0.3 else f"reset {old[:7]}"
        )

    def _land(self, task: Json, action: str, body: Json) -> str:
        """A request that a crash cut short is repeated, as its caller would."""
        killer = threading.Timer(self._chance.random() * 0.5, self._app.served.process.kill)
        if crashes := self._chance.random() < 0.12:
            self._tally["crash"] += 1
            killer.start()
        outcome = self._ask(task, action, body)
        if crashes:
            killer.join()
        return outcome

    def _maybe_crash(self) -> str:
        if self._chance.random() >= 0.04:
            return ""
        self._tally["crash"] += 1
        time.sleep(self._chance.random())
        self._app.served.kill()
        return " (crash)"

    def _ask(self, task: Json, action: str, body: Json | None = None) -> str:
        try:
            self._app("POST", f"/tasks/{task['id']}/{action}", body)
        except Conflict as refusal:
            return str(refusal)
        return "done"

    def _settle(self) -> None:
        deadline = time.monotonic() + _PATIENCE
        while True:
            self._tasks = self._app("GET", "/tasks", project_id=self._project)
            if not any(map(_will_go_on, self._tasks)):
                break
            require(time.monotonic() < deadline, "a task is stuck")
            time.sleep(0.06)
        self._app("GET", f"/projects/{self._project}/merge-queue")
        self._tasks = self._app("GET", "/tasks", project_id=self._project)

    def _judge(self) -> None:
        self._oracle.judge_rest()
        for task in self._tasks:
            if (self._app.orders / task["title"]).exists():  # it never began, or its order failed part-way
                self._oracle.written[task["id"]] = Written()
            error = task["error"] or ""
            require(not error.startswith("git "), f"{task['title']} failed with git's own error: {error}")
            try:
                self._oracle.judge_task(task, self._diff(task))
            except Broken:  # a kept file may have been on its way out of the worktree
                time.sleep(1)
                self._oracle.judge_task(task, self._diff(task))

    def _diff(self, task: Json) -> Json:
        return dict(self._app("GET", f"/tasks/{task['id']}/diff"))

    def _some(self, *landings: str) -> list[Json]:
        return [task for task in self._tasks if task["landing"] in landings]

    def _one(self, *landings: str) -> Json | None:
        return self._chance.choice(self._some(*landings) or [{}]) or None

    def _name(self) -> int:
        self._names += 1
        return self._names


def _will_go_on(task: Json) -> bool:
    is_stopped = task["hold"] or (task["waiting"] or {}).get("reason") == "dependency"
    return task["status"] == "running" or (task["status"] == "queued" and not is_stopped)


def try_sequences(folder: Path, seeds: Iterable[int], steps: int) -> Findings:
    app, findings, tally = App(folder), Findings(), Counter[str]()
    try:
        for seed in seeds:
            sequence = Sequence(app, folder / str(seed), seed, tally)
            tally["sequences"] += 1
            try:
                sequence.run(steps)
            except (Broken, Conflict) as fault:
                findings.faults.append("\n  ".join([f"Seed {seed}: {fault}", *sequence.story]))
                continue
            sequence.close()
            shutil.rmtree(folder / str(seed), ignore_errors=True)
    finally:
        app.served.stop()
    findings.faults += [
        line for line in app.home.log_file.read_text("utf-8").splitlines() if " ERROR " in line
    ]
    findings.figures |= dict(sorted(tally.items()))
    return findings
