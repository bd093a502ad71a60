"""Where CaMeLS keeps its files, and how it writes them."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from camels.errors import CamelsError

SCRATCH_PATTERN = f".{'[0-9a-f]' * 12}.part"
ABANDONED_SECONDS = 3600
BUSY_PAUSES = 0.01, 0.05, 0.25, 1


def home() -> Path:
    """The per-user folder for caches, local records and downloaded releases."""
    if chosen := os.environ.get("CAMELS_HOME"):
        return Path(chosen).expanduser()
    from platformdirs import user_data_path

    return user_data_path("camels", appauthor=False)


def writable_home() -> Path:
    """Checked before long work, whose results would otherwise be lost."""
    try:
        write_text(home() / "README.txt", "CaMeLS keeps its caches, local records and downloaded releases here.\n")
    except OSError as error:
        raise CamelsError(f"cannot write to {home()} ({error.strerror}); set CAMELS_HOME to another folder") from None
    return home()


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """Yield a hidden name for a file or a folder, which is removed afterwards."""
    folder.mkdir(parents=True, exist_ok=True)
    _sweep(folder)
    scratch = folder / f".{os.urandom(6).hex()}.part"
    try:
        yield scratch
    finally:
        _remove(scratch)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so that no reader sees half a file."""
    with scratch_in(path.parent) as scratch:
        try:
            yield scratch
            move(scratch, path)
        except OSError as error:
            if error.errno and error.filename in (None, scratch, str(scratch)):  # a full disk names no file
                raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
            raise


def move(source: Path, target: Path) -> None:
    """A file that was private stays so."""
    with suppress(OSError):
        shutil.copymode(target, source)
    for pause in BUSY_PAUSES:
        with suppress(PermissionError):  # Windows refuses while another process reads the target
            source.replace(target)
            return
        time.sleep(pause)
    source.replace(target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


@cache
def _sweep(folder: Path) -> None:
    """Remove what killed commands left. Only age tells that from the work of a command on another machine."""
    for scratch in folder.glob(SCRATCH_PATTERN):
        with suppress(OSError):
            if time.time() - scratch.stat().st_mtime > ABANDONED_SECONDS:
                _remove(scratch)


def _remove(scratch: Path) -> None:
    with suppress(OSError):
        if scratch.is_dir():
            shutil.rmtree(scratch)
        else:
            scratch.unlink()
