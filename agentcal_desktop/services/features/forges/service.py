"""The forges that AgentCal knows, their tokens, and which of them a project is on."""

import re
import shutil
from dataclasses import dataclass, replace
from typing import cast
from urllib.parse import urlsplit

from sqlmodel import Session, col, select

from agentcal_desktop.domain.errors import Conflict, Invalid, NotFound, Refusal
from agentcal_desktop.domain.events import ForgeCreated, ForgeDeleted, ForgeEvent, ForgeUpdated
from agentcal_desktop.domain.forges import (
    GITHUB_API,
    Forge,
    ForgeKind,
    ForgeTrial,
    RemoteAddress,
    api_url_for,
    origin_of,
    parse_remote,
    site_of,
)
from agentcal_desktop.domain.records import PERSON, Caller, Project
from agentcal_desktop.services.core import Core, Feature
from agentcal_desktop.services.features.forges.addresses import host_behind_alias, remote_url
from agentcal_desktop.services.features.forges.client import ForgeClient
from agentcal_desktop.services.features.forges.gitea import Gitea
from agentcal_desktop.services.features.forges.github import GitHub
from agentcal_desktop.services.features.forges.inputs import ForgeInput
from agentcal_desktop.services.features.forges.remote import Remote
from agentcal_desktop.services.features.forges.replies import User
from agentcal_desktop.services.features.forges.repositories import Repository, read
from agentcal_desktop.services.support.environment import discovery_allowed
from agentcal_desktop.services.support.programs import run_program
from agentcal_desktop.services.support.secrets import MASK
from agentcal_desktop.store.pull_request_tables import ForgeRow
from agentcal_desktop.store.transaction import Transaction


@dataclass(frozen=True)
class Link:
    """A project's repository on its forge, by the API and by git."""

    repository: Repository
    remote: Remote  # has the tasks' branches
    upstream: Remote  # has the branches that pull requests merge into. Without a fork, the same as `remote`


class Forges(Feature):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._clients: dict[str, ForgeClient] = {}  # by API URL

    def all(self) -> list[Forge]:
        with self.store.read() as session:
            return [self._record(row) for row in _rows(session)]

    def get(self, forge_id: str) -> Forge:
        with self.store.read() as session:
            return self._record(_row(session, forge_id))

    def create(self, given: ForgeInput, caller: Caller = PERSON) -> Forge:
        caller.require_trust("Adding a git host")
        if given.kind != "github":
            given.require("api_url")
        with self.store.write(caller) as transaction:
            return self._save(transaction, ForgeRow(kind=given.kind, api_url=""), given, ForgeCreated)

    def update(self, forge_id: str, given: ForgeInput, caller: Caller = PERSON) -> Forge:
        """Changes a forge. Its token is dropped if the host changes."""
        caller.require_trust("Changing a git host")
        with self.store.write(caller) as transaction:
            return self._save(transaction, _row(transaction.session, forge_id), given, ForgeUpdated)

    def delete(self, forge_id: str, caller: Caller = PERSON) -> None:
        caller.require_trust("Removing a git host")
        with self.store.write(caller) as transaction:
            row = _row(transaction.session, forge_id)
            transaction.emit(ForgeDeleted(self._record(row)))
            transaction.session.delete(row)
        self._clients.pop(row.api_url, None)
        self.core.secrets.put(_owner(row), {})

    async def test(self, forge_id: str, caller: Caller = PERSON) -> ForgeTrial:
        """Tries the forge's token now, even while polling waits out an outage or a limit."""
        caller.require_trust("Testing a git host")
        with self.store.read() as session:
            row = _row(session, forge_id)
        try:
            client = await self._new_client(row)
            login = read(client, User, await client.get("/user")).login
        except Refusal as refusal:
            return ForgeTrial(False, None, str(refusal))
        if self.get(forge_id).updated_at == row.updated_at:
            self._clients[row.api_url] = client
        return ForgeTrial(True, login, None)

    async def link(self, project: Project) -> Link:
        """Builds the project's `Link` offline. Raises if the remote, its forge or the token is missing."""
        pushed_to = await self._address(project, project.remote)
        address = await self.address(project) if project.upstream_remote else pushed_to
        row = self._serving(address)
        if self._serving(pushed_to).api_url != row.api_url:
            raise Conflict(
                'The remotes "{remote}" and "{upstream_remote}" are on different git hosts.',
                remote=project.remote,
                upstream_remote=project.upstream_remote,
            )
        client = await self.client(cast(ForgeKind, row.kind), row.api_url)
        is_fork = f"{pushed_to.owner}/{pushed_to.name}".lower() != f"{address.owner}/{address.name}".lower()
        kind = GitHub if row.kind == "github" else Gitea
        upstream = replace(self.plain_upstream(project), origin=address.origin, token=client.token)
        return Link(
            kind(client, address.owner, address.name, pushed_to if is_fork else None),
            replace(upstream, name=project.remote, origin=pushed_to.origin),
            upstream,
        )

    async def address(self, project: Project) -> RemoteAddress:
        """Gives the address of the repository that has the project's pull requests and issues. Asks no forge."""
        return await self._address(project, project.upstream_remote or project.remote)

    async def client(self, kind: ForgeKind, api_url: str) -> ForgeClient:
        """Gives the API's shared client, so that all callers wait out the same limit. Raises without a token."""
        client = self._clients.get(api_url)
        if client is None or client.wants_new_token:
            with self.store.read() as session:
                row = next((row for row in _rows(session) if row.api_url == api_url), None)
            client = self._clients[api_url] = await self._new_client(
                row or ForgeRow(kind=kind, api_url=api_url)
            )
        return client

    def plain_upstream(self, project: Project) -> Remote:
        """Gives the project's upstream remote, without a token."""
        name, lock = (
            project.upstream_remote or project.remote,
            self.core.workspaces.folders.lock(project),
        )
        return Remote(self.core.projects.git(project), project, name, lock)

    async def _address(self, project: Project, remote: str) -> RemoteAddress:
        git = self.core.projects.git(project)
        url = await remote_url(git, remote)
        if (address := parse_remote(url)) is None:
            raise Conflict(
                'The remote "{remote}" is not the address of a repository on a git host.', remote=remote
            )
        # A known host is not resolved as an alias, though SSH may reach it under another name.
        if address.origin or self._known(address):
            return address
        return replace(address, host=await host_behind_alias(git, url) or address.host)

    def _known(self, address: RemoteAddress) -> ForgeRow | None:
        with self.store.read() as session:
            rows = [*_rows(session), ForgeRow(kind="github", api_url=GITHUB_API)]
        for row in rows:
            site = site_of(row.api_url)
            if address.origin == site if address.origin else address.host == urlsplit(site).hostname:
                return row
        return None

    def _serving(self, address: RemoteAddress) -> ForgeRow:
        if row := self._known(address):
            return row
        raise Conflict(
            "No git host is set up for {origin}. Add it in Settings.", origin=address.origin or address.host
        )

    async def _new_client(self, row: ForgeRow) -> ForgeClient:
        host = urlsplit(site_of(row.api_url)).netloc
        token = self._token(row) or (await self._token_from_gh(host) if row.kind == "github" else None)
        if not token:
            if row.kind == "github":
                raise Conflict(
                    "There is no token for {host}. Add one in Settings, or log in with `gh auth login`.",
                    host=host,
                )
            raise Conflict("There is no token for {host}. Add one in Settings.", host=host)
        return ForgeClient(cast(ForgeKind, row.kind), row.api_url, token)

    async def _token_from_gh(self, host: str) -> str | None:
        environment = self.core.environment
        if not (discovery_allowed() and (gh := shutil.which("gh", path=environment["PATH"]))):
            return None
        answer = await run_program([gh, "auth", "token", "--hostname", host], environment, seconds=20)
        return (
            answer.text.strip() if not answer.code and re.fullmatch(r"[!-~]+", answer.text.strip()) else None
        )

    def _token(self, row: ForgeRow) -> str | None:
        """Gives the forge's token. It is keyed by host, so no restored backup or crash can send it to another."""
        return self.core.secrets.get(_owner(row)).get(origin_of(row.api_url))

    def _save(
        self, transaction: Transaction, row: ForgeRow, given: ForgeInput, event: type[ForgeEvent]
    ) -> Forge:
        values, before = given.given(), row.api_url
        kind = values.get("kind", row.kind)
        address = values.get("api_url") or re.sub(r"/api/v\d$", "", before) or given.api_url
        try:
            api_url = api_url_for(kind, address)
        except ValueError as error:
            raise Invalid("api_url: {error}.", error=error) from None
        others = (other for other in _rows(transaction.session) if other.id != row.id)
        if any(site_of(other.api_url) == site_of(api_url) for other in others):
            raise Conflict("There is already a git host for {site}.", site=site_of(api_url))
        row.kind, row.api_url, row.updated_at = kind, api_url, transaction.now
        transaction.session.add(row)
        token = self._token(row) if values.get("token", MASK) == MASK else given.token
        self.core.secrets.put(_owner(row), {origin_of(api_url): token} if token else {})
        self._clients.pop(before, None)
        self._clients.pop(api_url, None)
        transaction.emit(event(forge := self._record(row)))
        return forge

    def _record(self, row: ForgeRow) -> Forge:
        return Forge(
            id=row.id,
            kind=cast(ForgeKind, row.kind),
            api_url=row.api_url,
            host=urlsplit(site_of(row.api_url)).netloc,
            has_token=bool(self._token(row)),
            created_at=row.created_at,
            updated_at=row.updated_at,
        )


def _owner(row: ForgeRow) -> str:
    return f"forge:{row.id}"


def _rows(session: Session) -> list[ForgeRow]:
    return list(session.exec(select(ForgeRow).order_by(col(ForgeRow.created_at))))


def _row(session: Session, forge_id: str) -> ForgeRow:
    if row := session.get(ForgeRow, forge_id):
        return row
    raise NotFound("There is no git host with the id {forge_id}.", forge_id=forge_id)
