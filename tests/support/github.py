"""A GitHub Enterprise on loopback, with a repository and its fork. Git is real; REST calls fit the description."""

import asyncio
import base64
import hashlib
import json
import os
import subprocess
from collections import defaultdict
from functools import partial

from aiohttp import web

from tests.support import github_description as description
from tests.support.repos import commit_file, git

TOKEN = "ghp_a-token-that-must-not-leak"
REPOSITORY = "/repos/acme/app"


def push_from_elsewhere(github, folder, branch, name, text):
    git(folder.parent, "clone", "-q", "-b", branch, str(github.bare), str(folder))
    (folder / name).parent.mkdir(exist_ok=True)
    commit_file(folder, name, text)
    git(folder, "push", "-q")
    return github.tip(branch)


class GitHub:
    def __init__(self, folder):
        self.bare = folder / "acme" / "app.git"
        self.bare.mkdir(parents=True)
        git(self.bare, "init", "-q", "--bare", "-b", "main")
        self.fork = folder / "me" / "app.git"
        self.fork.mkdir(parents=True)
        git(self.fork, "init", "-q", "--bare", "-b", "main")
        self.pulls = {}
        self.workflow_runs = defaultdict(list)  # by commit
        self.has_queue, self.queue, self.graphql_errors = False, [], None
        self.wants_up_to_date = False  # a branch rule. The token is an administrator's, so no rule binds it
        self.may_ask_permissions = True
        self.statuses, self.check_runs = defaultdict(list), defaultdict(list)  # by commit
        self.reviews, self.comments = defaultdict(list), defaultdict(list)
        self.permissions, self.job_logs, self.issues = {}, {}, []
        self.page_size, self.link_origin = 100, None
        self.refusal = None  # (status, message, headers) for every API call
        self.git_is_down = False
        self.after = None  # awaited with a call's name once it has had its effect, before the reply
        self.calls, self.faults, self.elsewhere_heard = [], [], []
        self._runners = []

    async def start(self):
        app, elsewhere = web.Application(), web.Application()
        for path, methods in description.DESCRIPTION["paths"].items():
            for method, operation in methods.items():
                app.router.add_route(method, f"/api/v3{path}", partial(self._api, operation))
        app.router.add_post("/api/graphql", self._graphql)
        app.router.add_route("*", "/{owner:acme|me}/app.git/{rest:.*}", self._git)
        app.router.add_route("*", "/moved/{rest:.*}", self._moved)
        app.router.add_route("*", "/{rest:.*}", self._unknown)
        elsewhere.router.add_route("*", "/{rest:.*}", self._elsewhere)
        self.url, self.elsewhere = await self._serve(app), await self._serve(elsewhere)
        self.remote_url, self.fork_url = f"{self.url}/acme/app.git", f"{self.url}/me/app.git"
        return self

    async def stop(self):
        for runner in self._runners:
            await runner.cleanup()

    def tip(self, branch):
        return git(self.bare, "rev-parse", f"refs/heads/{branch}")

    def open(self, head, base="main", **more):
        number = len(self.pulls) + 1
        self.pulls[number] = {"number": number, "head": head, "base": base, "state": "open"} | more
        return number

    def merge(self, number, method="merge"):
        pull = self.pulls[number]
        commit = base = self.tip(pull["base"])
        head = self._head(pull)
        steps = (
            git(self.bare, "rev-list", "--reverse", f"{base}..{head}").split()
            if method == "rebase"
            else [head]
        )
        for step in steps:
            parents = ["-p", commit, "-p", head] if method == "merge" else ["-p", commit]
            tree = git(self.bare, "merge-tree", "--write-tree", base, step)
            commit = git(self.bare, "commit-tree", tree, *parents, "-m", f"Merge #{number}")
        git(self.bare, "update-ref", f"refs/heads/{pull['base']}", commit)
        pull.update(state="closed", merge_commit=commit, last_head=head, method=method)

    def _head(self, pull):
        if not pull["head"].startswith("me:"):
            return self.tip(pull["head"])
        ref = f"refs/pull/{pull['number']}/head"
        git(self.bare, "fetch", "-q", str(self.fork), f"+{pull['head'].removeprefix('me:')}:{ref}")
        return git(self.bare, "rev-parse", ref)

    def _shown(self, pull, whole=True):
        head = pull.get("last_head") or self._head(pull)
        source = 3 if pull["head"].startswith("me:") else 2 if pull.get("fork") else 1
        shown = {
            "number": pull["number"],
            "node_id": f"PR_{pull['number']}",
            "html_url": f"{self.url}/acme/app/pull/{pull['number']}",
            "state": pull["state"],
            "draft": pull.get("draft", False),
            "merged_at": "2026-01-01T00:00:00Z" if "merge_commit" in pull else None,
            "merge_commit_sha": pull.get("merge_commit"),
            "head": {"ref": pull["head"].removeprefix("me:"), "sha": head, "repo": {"id": source}},
            "base": {"ref": pull["base"], "repo": {"id": 1}},
        }
        if not whole:
            return shown
        is_behind = self.wants_up_to_date and git(self.bare, "rev-list", f"{head}..{pull['base']}")
        state = pull.get("mergeable_state", "behind" if is_behind else "clean")
        return shown | {"mergeable": pull.get("mergeable", True), "mergeable_state": state}

    async def _graphql(self, request):
        assert request.headers["Authorization"] == f"Bearer {TOKEN}"
        body = await request.json()
        name, given = body["query"].split()[1].partition("(")[0], body["variables"]
        self.calls.append((name, 200))
        if self.graphql_errors:
            return web.json_response({"errors": self.graphql_errors})
        key = given["id"].partition("_")[2]
        if name == "Reviewer":  # a test names a review after its author
            node = {"authorCanPushToRepository": self.permissions.get(key) == "write"}
            return web.json_response({"data": {"node": node}})
        pull, data = self.pulls[number := int(key)], {}
        if name == "Standing":
            data["node"] = {
                "isMergeQueueEnabled": self.has_queue,
                "isInMergeQueue": number in self.queue,
                "reviewDecision": pull.get("review_decision"),
            }
        elif name == "Enqueue":
            assert self.has_queue and given["head"] == self._head(pull) and number not in self.queue
            if refusal := pull.get("refusal"):
                return web.json_response({"errors": [{"type": "UNPROCESSABLE", "message": refusal}]})
            self.queue.append(number)
        else:
            self.queue.remove(number)
        return web.json_response({"data": data})

    def _answer(self, name, place, query, body):
        """The status, the values, and the name of their list if it is paged."""
        number = int(place.get("pull_number", 0))
        match name:
            case "users/get-authenticated":
                return 200, {"login": "acme-bot"}
            case "repos/get":
                assert place["owner"] == "me"
                return 200, {"id": 3, "full_name": "me/app", "owner": {"login": "me"}}
            case "actions/list-workflow-runs-for-repo":
                return 200, {"workflow_runs": self.workflow_runs[query["head_sha"]]}
            case "issues/list-for-repo":
                return 200, self.issues
            case "pulls/list":
                found = [
                    one for one in self.pulls.values() if one["head"] == query["head"].removeprefix("acme:")
                ]
                return 200, [
                    self._shown(one, False) for one in found if query["state"] in ("all", one["state"])
                ]
            case "pulls/create":
                assert place["owner"] == "acme" and self.tip(body["base"])
                return 201, self._shown(self.pulls[self.open(**body)])
            case "pulls/get" | "pulls/update":
                self.pulls[number].update(body or {})
                return 200, self._shown(self.pulls[number])
            case "pulls/merge":
                if refusal := self.pulls[number].get("refusal"):
                    return 405, {"message": refusal}
                if body["sha"] != self._head(self.pulls[number]):
                    return 409, {"message": "Head branch was modified."}
                self.merge(number, body["merge_method"])
                return 200, {"merged": True}
            case "pulls/list-reviews":
                return 200, self.reviews[number]
            case "pulls/list-comments-for-review":
                return 200, self.comments[int(place["review_id"])]
            case "repos/get-collaborator-permission-level":
                if not self.may_ask_permissions:
                    return 403, {"message": "Must have push access to view collaborator permission."}
                return 200, {"permission": self.permissions.get(place["username"], "read")}
            case "checks/list-for-ref":
                return 200, {"check_runs": self.check_runs[place["ref"]]}
            case "repos/get-combined-status-for-ref":
                return 200, {"state": "pending", "statuses": self.statuses[place["ref"]]}
        raise AssertionError(name)

    async def _api(self, operation, request):
        try:
            reply = await self._reply(operation, request)
        except Exception as fault:
            self.faults.append(fault)
            raise
        self.calls.append((operation["operationId"], reply.status))
        if self.after:
            await self.after(operation["operationId"])
        return reply

    async def _reply(self, operation, request):
        body = await request.json() if request.can_read_body else None
        description.check_request(operation, request.query, body)
        assert request.headers["X-GitHub-Api-Version"] and "AgentCal" in request.headers["User-Agent"]
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.json_response(description.error("Bad credentials"), status=401)
        if self.refusal:
            status, message, headers = self.refusal
            return web.json_response(description.error(message), status=status, headers=headers)
        if job := request.match_info.get("job_id"):
            assert "302" in operation["responses"]
            return web.Response(status=302, headers={"Location": f"{self.elsewhere}/{job}?sig=a%2Fb"})
        status, values = self._answer(operation["operationId"], request.match_info, request.query, body)
        if status == 403:
            return web.json_response(description.error(values["message"]), status=status)
        values, headers = self._paged(request, values)
        text = json.dumps(description.reply(operation, status, values), sort_keys=True)
        if request.method == "GET":
            headers["ETag"] = f'W/"{hashlib.sha256(text.encode()).hexdigest()}"'
            if request.headers.get("If-None-Match") == headers["ETag"]:
                return web.Response(status=304, headers={"ETag": headers["ETag"]})
        return web.json_response(text=text, status=status, headers=headers)

    def _paged(self, request, values):
        key = next((name for name in ("statuses", "check_runs", "workflow_runs") if name in values), None)
        if not (key or isinstance(values, list)):
            return values, {}
        items, page = values[key] if key else values, int(request.query.get("page", 1))
        size = min(self.page_size, int(request.query.get("per_page", 30)))
        following = f"{self.link_origin or self.url}{request.rel_url.update_query(page=page + 1)}"
        headers = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        shown = items[(page - 1) * size : page * size]
        return values | {key: shown, "total_count": len(items)} if key else shown, headers

    async def _git(self, request):
        if self.git_is_down:
            return web.Response(status=503)
        login = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {login}":
            return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="GitHub"'})
        variables = {
            "GIT_PROJECT_ROOT": str(self.bare.parents[1]),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "acme-bot",
            "PATH_INFO": request.path,
            "QUERY_STRING": request.query_string,
            "REQUEST_METHOD": request.method,
            "CONTENT_TYPE": request.content_type,
        }
        run = partial(
            subprocess.run, ["git", "http-backend"], env=os.environ | variables, capture_output=True
        )
        head, _, content = (await asyncio.to_thread(run, input=await request.read())).stdout.partition(
            b"\r\n\r\n"
        )
        if self.after and request.path.endswith("git-receive-pack"):
            await self.after("git/push")
        return web.Response(
            body=content, headers=dict(line.split(": ", 1) for line in head.decode().splitlines())
        )

    async def _moved(self, request):
        return web.Response(status=301, headers={"Location": f"{self.elsewhere}{request.rel_url}"})

    async def _elsewhere(self, request):
        """Another host, which holds the logs of jobs."""
        self.elsewhere_heard.append((request.raw_path, request.headers.get("Authorization")))
        if log := self.job_logs.get(request.match_info["rest"]):
            return web.Response(text=log)
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="Elsewhere"'})

    async def _unknown(self, request):
        self.faults.append(f"{request.method} {request.path} is not in the description")
        return web.Response(status=404)

    async def _serve(self, app):
        self._runners.append(runner := web.AppRunner(app, shutdown_timeout=0.1))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{runner.addresses[0][1]}"
