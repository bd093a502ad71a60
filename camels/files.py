"""Where CaMeLS keeps its files, and how it writes them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from camels.errors import CamelsError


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
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success, so that no reader sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
