"""Fetching a release, checking it and putting it to use."""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from camels.errors import CamelsError, InputError
from camels.files import move, scratch_in, writable_home, write_text
from camels.publishing.github import GitHub, RefusedError
from camels.selection.examples import columns
from camels.selection.release import CHECKSUMS, CURRENT, DAMAGE, MANIFEST, SHIPPED, Release, checksum, downloads

Fetch = Callable[[str, Path], object]  # saves the release's file of this name
MOST_BYTES = 200_000_000  # of one file, packed or not


def newest(github: GitHub, repository: str) -> tuple[str, Fetch]:
    """The tag of the repository's latest release, and how to get its files."""
    try:
        latest = github.get(f"/repos/{repository}/releases/latest")
    except RefusedError as error:
        if error.status == 404:
            raise CamelsError(f"{repository} has no release, or is private and GH_TOKEN cannot read it") from None
        raise
    assets = {asset["name"]: asset for asset in latest["assets"]}

    def fetch(name: str, path: Path) -> None:
        if name not in assets:
            raise CamelsError(f"the release {latest['tag_name']} of {repository} has no {name}")
        # Only the API's address takes a token, and only the other is free of the rate limit.
        url = (github.token and assets[name].get("url")) or assets[name]["browser_download_url"]
        github.download(url, path, MOST_BYTES)

    return latest["tag_name"], fetch


def install(fetch: Fetch) -> tuple[Release, bool]:
    """The release now in use, and whether it is new. One small file is replaced last, so a failure changes nothing."""
    writable_home()
    before = _current()
    with scratch_in(downloads()) as staged:
        staged.mkdir()
        fetch(CHECKSUMS, staged / CHECKSUMS)
        sums = _read_checksums(staged)
        folder = downloads() / checksum(staged / CHECKSUMS)[:16]
        fresh = not _is_intact(folder, sums)
        if fresh:
            _fetch_rest(fetch, staged, sums)
            folder.mkdir(exist_ok=True)
            for path in staged.iterdir():  # one by one, since another update may be filling this folder with the same
                move(path, folder / path.name)
    pointer = {"folder": folder.name, "shipped_revision": Release.open(SHIPPED).revision}
    write_text(downloads() / CURRENT, json.dumps(pointer))
    if before.get("folder") != folder.name:
        for old in downloads().glob("[0-9a-f]" * 16):  # the last one stays, since a `predict` may be reading it
            if old.name not in (folder.name, before.get("folder")):
                shutil.rmtree(old, ignore_errors=True)
    return Release.open(folder), fresh or before.get("folder") != folder.name


def _current() -> dict[str, Any]:
    try:
        return dict(json.loads((downloads() / CURRENT).read_bytes()))
    except DAMAGE:
        return {}


def _read_checksums(folder: Path) -> dict[str, str]:
    lines = re.findall(r"^([0-9a-f]{64}) [ *](\S+)", (folder / CHECKSUMS).read_text("ascii", "replace"), re.MULTILINE)
    return {name: digest for digest, name in lines}


def _is_intact(folder: Path, sums: dict[str, str]) -> bool:
    try:
        return all(checksum(folder / name) == sums[name] for name in Release.open(folder).file_names)
    except DAMAGE:
        return False


def _fetch_rest(fetch: Fetch, folder: Path, sums: dict[str, str]) -> None:
    """File names are worked out here, never taken from the server."""

    def checked(name: str) -> None:
        fetch(name, folder / name)
        if checksum(folder / name) != sums.get(name):
            raise CamelsError(f"{name} does not match its checksum")

    checked(MANIFEST)
    try:
        release = Release.open(folder)
        for name in release.file_names[1:]:
            checked(name)
        _try_out(release)
    except (*DAMAGE, LookupError, AttributeError) as error:
        cause = str(error).replace(f" in {folder}", "").replace(str(folder), "the download")
        raise CamelsError(cause if isinstance(error, InputError) else f"the release is unusable: {cause}") from None


def _try_out(release: Release) -> None:
    if not release.protocols:
        raise ValueError("it holds no model")
    for path in release.folder.glob("*.npz"):
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise ValueError(f"{path.name} unpacks to more than {MOST_BYTES:,} bytes")
    for table in release.tables():
        first = columns(table.take(table.weights == table.weights.max()))
        for forecast in release.model(table.protocol).forecasts.values():
            forecast(first)
