"""From records to a pull request, over the REST API and without a clone."""

import hashlib
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote

from camels.errors import CamelsError, InputError
from camels.progress import note
from camels.publishing import github as api
from camels.publishing.github import GitHub, RefusedError
from camels.records.record import Record, record_path, render
from camels.records.schema import SCHEMA_FILE

FORK_WAITS = (1, 1, 2, 4, 8, 15, *[30] * 9)  # seconds; GitHub allows itself five minutes
FILES_PER_CALL = 25
TOKEN_ADVICE = "use a classic token with the `repo` scope, or `gh auth login`; fine-grained tokens cannot do this"


class Target(NamedTuple):
    """Where a donation goes, and as whom."""

    name: str
    branch: str
    private: bool
    parent: str | None  # if the repository is itself a fork
    login: str
    email: str
    direct: bool  # the branch is made in the repository itself, not in a fork


def look_up(github: GitHub, name: str) -> Target:
    """Only reads."""
    user = github.get("/user")
    try:
        repository = github.get(f"/repos/{name}")
    except RefusedError as error:
        if error.status == 404:
            raise InputError(f"the repository {name} does not exist, or {user['login']} cannot see it") from None
        raise
    name, login, private = repository["full_name"], user["login"], bool(repository["private"])
    try:
        github.get(f"/repos/{name}/contents/{SCHEMA_FILE}")
    except RefusedError as error:
        if error.status == 404:
            raise InputError(f"{name} is not a CaMeLS repository: it has no {SCHEMA_FILE}") from None
        raise
    # Private repositories often forbid forks. Without an author, GitHub would publish the account's own address.
    direct = _owner(name).lower() == login.lower() or (private and repository.get("permissions", {}).get("push", False))
    email = f"{user['id']}+{login}" if "id" in user else login
    parent = (repository.get("parent") or {}).get("full_name")
    return Target(
        name, repository["default_branch"], private, parent, login, f"{email}@users.noreply.github.com", direct
    )


def repository_path(record: Record) -> str:
    return f"records/{record_path(record)}"


def title_of(records: list[Record]) -> str:
    """Donors' text stays out of it, since GitHub acts on words such as "fixes #1"."""
    if len(records) > 1:
        return f"Add {len(records)} records"
    return f"Add a {records[0]['protocol']['task']} record for data set {records[0]['fingerprint'][:12]}"


def open_pull_request(github: GitHub, target: Target, records: list[Record]) -> str:
    """Its address. The branch is named after the content, so a second run finds the first one's pull request."""
    branch = "donation-" + hashlib.sha256("".join(sorted(record["id"] for record in records)).encode()).hexdigest()[:16]
    owner = _owner(target.name) if target.direct else target.login
    if found := _existing(github, target, f"{owner}:{branch}"):
        return found
    try:
        home = target.name if target.direct else _fork(github, target)
        _push(github, target, home, branch, records)
        return _propose(github, target, f"{_owner(home)}:{branch}", records)
    except RefusedError as error:
        if error.status in (403, 404):
            raise CamelsError(f"{error}; {TOKEN_ADVICE}") from None
        raise


def _owner(name: str) -> str:
    return name.partition("/")[0]


def _existing(github: GitHub, target: Target, head: str) -> str | None:
    for pull in github.get(f"/repos/{target.name}/pulls", head=head, state="all"):
        note(f"This donation was sent before, and is {'merged' if pull.get('merged_at') else pull['state']}.")
        return str(pull["html_url"])
    return None


def _fork(github: GitHub, target: Target) -> str:
    """An old fork may have any name, and is returned as if it were new."""
    return str(github.post(f"/repos/{target.name}/forks", {"default_branch_only": True})["full_name"])


def _tip(github: GitHub, name: str, branch: str) -> str:
    """A new fork has no branch until GitHub has finished copying it."""
    for attempt, wait in enumerate(FORK_WAITS):
        try:
            return str(github.get(f"/repos/{name}/git/ref/heads/{quote(branch)}")["object"]["sha"])
        except RefusedError as error:
            if error.status not in (404, 409):
                raise
        if not attempt:
            note(f"Waiting for GitHub to prepare {name}.")
        api.pause(wait)
    raise CamelsError(f"{name} still has no branch {branch} after five minutes; run the same command later")


def _push(github: GitHub, target: Target, home: str, branch: str, records: list[Record]) -> None:
    """On the fork's own tip: a stale fork may not know upstream's, and added files merge from any base."""
    start = target.branch
    parent = _tip(github, home, start)
    if home != target.name:
        with suppress(RefusedError):
            github.post(f"/repos/{home}/merge-upstream", {"branch": start})
            parent = _tip(github, home, start)
    tree = github.get(f"/repos/{home}/git/commits/{parent}")["tree"]["sha"]
    entries = [{"path": repository_path(r), "mode": "100644", "type": "blob", "content": render(r)} for r in records]
    for first in range(0, len(entries), FILES_PER_CALL):
        body = {"base_tree": tree, "tree": entries[first : first + FILES_PER_CALL]}
        tree = github.post(f"/repos/{home}/git/trees", body)["sha"]
    author = {"name": target.login, "email": target.email}
    commit = {"message": title_of(records), "tree": tree, "parents": [parent], "author": author, "committer": author}
    made = github.post(f"/repos/{home}/git/commits", commit)["sha"]
    try:
        github.post(f"/repos/{home}/git/refs", {"ref": f"refs/heads/{branch}", "sha": made})
    except RefusedError as error:
        if error.status != 422:
            raise
        try:  # an earlier run may have left the branch, with these very files
            github.get(f"/repos/{home}/git/ref/heads/{branch}")
        except RefusedError:
            raise error from None


def _propose(github: GitHub, target: Target, head: str, records: list[Record]) -> str:
    body = "Made by `camels donate`. The records are dedicated to the public domain under CC0."
    request: dict[str, Any] = {"title": title_of(records), "head": head, "base": target.branch, "body": body}
    try:
        return str(github.post(f"/repos/{target.name}/pulls", request)["html_url"])
    except RefusedError as error:
        if error.status == 422 and (found := _existing(github, target, head)):
            return found
        raise
