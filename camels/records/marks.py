"""What maintainers say about a record: that it was reproduced, or that it is retracted."""

import json
import re
import tomllib
from pathlib import Path, PurePath
from typing import Any

from camels.files import write_text
from camels.records.parsing import TOO_DEEP, read_bytes
from camels.records.problems import UnreadableError

REPRODUCED, RETRACTED = "reproduced", "retracted"
MARK_PATH = re.compile(rf"({REPRODUCED}|{RETRACTED})/([0-9a-f]{{2}})/(\2[0-9a-f]{{62}})\.toml")


def mark_path(kind: str, record_id: str) -> str:
    """Relative to the records folder."""
    return f"{kind}/{record_id[:2]}/{record_id}.toml"


def kind_and_id(path: PurePath) -> tuple[str, str] | None:
    """None unless the path ends as a mark's does."""
    found = MARK_PATH.fullmatch("/".join(path.parts[-3:]))
    return None if found is None else (found[1], found[3])


def write_mark(folder: Path, kind: str, record_id: str, fields: dict[str, Any]) -> Path:
    path = folder / mark_path(kind, record_id)
    write_text(path, "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in fields.items()))
    return path


def read_mark(path: Path) -> dict[str, Any]:
    content = read_bytes(path)
    try:
        mark = tomllib.loads(content.decode("utf-8-sig"))
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    except ValueError as error:
        raise UnreadableError(f"is not TOML in UTF-8: {error}") from None
    if path.parts[-3] == RETRACTED:
        if not (isinstance(mark.get("reason"), str) and mark["reason"].strip()):
            raise UnreadableError('needs a line reason = "..."')
    elif not (isinstance(ran := mark.get("algorithms"), list) and ran and all(isinstance(name, str) for name in ran)):
        raise UnreadableError("needs the list of `algorithms` that were run again")
    return mark
