"""Reading a stranger's JSON, within limits."""

import json
import stat
from collections import Counter
from pathlib import Path
from typing import Any, NoReturn

from camels.records.problems import UnreadableError, shorten

MOST_BYTES = 1_000_000
TOO_DEEP = "is nested too deeply"
LINK = "is a symbolic link"


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise UnreadableError(f"is too large: {size:,} bytes, and the limit is {MOST_BYTES:,}")


def read_bytes(path: Path) -> bytes:
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError(LINK if stat.S_ISLNK(status.st_mode) else "is not a regular file")
        check_size(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror}") from None


def parse(content: bytes) -> Any:
    """Refuses what two parsers could read differently."""
    try:
        return json.loads(content.decode("utf-8-sig"), object_pairs_hook=_unique, parse_constant=_refuse)
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    except UnreadableError:
        raise
    except ValueError as error:
        raise UnreadableError(f"is not JSON in UTF-8: {error}") from None


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise UnreadableError(f"has the duplicate key {shorten(key)!r}")
    return members


def _refuse(constant: str) -> NoReturn:
    raise UnreadableError(f"holds {constant}, which is not a JSON number")
