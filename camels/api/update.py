"""Fetch the newest release."""

import shutil
from pathlib import Path
from typing import Any

from camels.api.keywords import checked
from camels.api.options import Folder
from camels.errors import CamelsError, InputError
from camels.progress import note
from camels.publishing.github import RefusedError, connect
from camels.publishing.server import find_repository, find_token
from camels.publishing.updates import install, newest
from camels.records.table import count_datasets
from camels.selection.release import CHECKSUMS, Release


@checked
def update(repo: str | None = None, *, source: Folder | None = None) -> dict[str, Any]:
    """Fetch the newest release of `repo`, or copy the one in the folder `source`; check it, and use it from now on."""
    if source is not None and repo is not None:
        raise InputError("give --repo or --from, not both")
    if source is not None and not Path(source, CHECKSUMS).is_file():
        raise InputError(f"{source} is not a CaMeLS release: it has no {CHECKSUMS}")
    repository, tag = None, None
    try:
        if source is None:
            repository = find_repository(repo)
            tag, release, updated = _download(repository, find_token())
        else:
            release, updated = install(lambda name, path: shutil.copyfile(Path(source, name), path))
    except InputError:
        raise
    except CamelsError as error:
        raise CamelsError(f"{error}; the release in use is unchanged") from None
    counts = {"records": release.manifest.get("records"), "datasets": count_datasets(release.tables())}
    return {"updated": updated, "repository": repository, "tag": tag, "folder": str(release.folder), **counts}


def _download(repository: str, token: str | None) -> tuple[str, Release, bool]:
    try:
        with connect(token) as github:
            tag, fetch = newest(github, repository)
            return tag, *install(fetch)
    except RefusedError as error:
        if error.status != 401 or token is None:
            raise
    note("GitHub refused the token; trying without it, which is enough for a public repository.")
    return _download(repository, None)
