"""Fetch a catalogue data set once, check it and keep it."""

import gzip
import hashlib
import zipfile
import zlib
from pathlib import Path

from camels.data.catalogue import Entry, File
from camels.data.reading.limits import MB, check_size
from camels.errors import CamelsError, InputError
from camels.files import home, replacing
from camels.progress import note, progress_bar

TIMEOUT_SECONDS = 30


def cache_path(entry: Entry, file: File) -> Path:
    return home() / "datasets" / entry.name / file.name


def is_cached(entry: Entry) -> bool:
    return all(cache_path(entry, file).is_file() for file in entry.files)


def local_files(entry: Entry, download: bool = True) -> list[Path]:
    """The data set's files in the cache. One that is missing or damaged is fetched, if that is allowed."""
    for file in entry.files:
        path = cache_path(entry, file)
        if path.is_file() and _is_sound(path, file):
            continue
        state = f"the cached copy of {entry.name} is damaged" if path.exists() else f"{entry.name} is not downloaded"
        if entry.offline:
            raise InputError(f"{state}, and its publisher no longer serves it; {_by_hand(entry, file)}")
        if not download:
            raise InputError(f"{state}; `camels inspect {entry.name}` fetches it, or {_by_hand(entry, file)}")
        note(f"Downloading {file.url}\nCredit: {entry.credit}. Terms: {entry.terms}.")
        _fetch(entry, file)
    return [cache_path(entry, file) for file in entry.files]


def _by_hand(entry: Entry, file: File) -> str:
    source = f"find a copy of {file.name} (it was at {file.url})" if entry.offline else f"download {file.url} by hand"
    return f"{source} and save it as {cache_path(entry, file)}"


def _fetch(entry: Entry, file: File) -> None:
    import httpx

    try:
        with replacing(cache_path(entry, file)) as scratch:
            _save(file, scratch)
            if not _is_sound(scratch, file):
                raise CamelsError(
                    f"{file.url} is not the file that the catalogue describes, so it was not kept. If the publisher "
                    f"has changed it, download it by hand and pass its path with --columns layout={entry.layout}"
                )
    except httpx.HTTPError as error:
        refused = isinstance(error, httpx.HTTPStatusError) and f"status {error.response.status_code}"
        cause = refused or str(error) or type(error).__name__
        raise CamelsError(f"cannot download {entry.name} ({cause}); {_by_hand(entry, file)}") from None
    except OSError as error:
        raise CamelsError(f"cannot keep {entry.name} in {home()}: {error.strerror}; set CAMELS_HOME") from None


def _save(file: File, path: Path) -> None:
    import httpx

    # The bytes as published: a server may label a .gz file as compressed for the journey.
    as_is = {"Accept-Encoding": "identity"}
    with httpx.stream("GET", file.url, headers=as_is, follow_redirects=True, timeout=TIMEOUT_SECONDS) as reply:
        reply.raise_for_status()
        size = int(reply.headers.get("Content-Length", 0))
        check_size(size)
        with path.open("wb") as out, progress_bar(file.name, size or None) as advance:
            for chunk in reply.iter_raw():
                advance(out.write(chunk))
                check_size(out.tell())


def _is_sound(path: Path, file: File) -> bool:
    """By its SHA-256, or where none is known by the archive's own checksums."""
    if file.sha256:
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256
    try:
        if file.name.endswith(".zip"):
            with zipfile.ZipFile(path) as archive:
                check_size(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
                return archive.testzip() is None
        with gzip.open(path) as unpacked:
            while unpacked.read(MB):
                check_size(unpacked.tell(), path.stat().st_size)
            return unpacked.tell() > 0
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, InputError):
        return False
