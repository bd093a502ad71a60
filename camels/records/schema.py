"""The JSON Schema, which is the one definition of the format."""

import json
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import jsonschema_rs

from camels.records.parsing import TOO_DEEP
from camels.records.problems import WHOLE_FILE, Fault, shorten

SCHEMA_FILE = "schema/record.schema.json"
MOST_FAULTS = 20


def clone_records(folder: Path) -> Path | None:
    """Its records, if `folder` is a clone of a CaMeLS repository."""
    return folder / "records" if (folder / SCHEMA_FILE).is_file() and (folder / "records").is_dir() else None


@cache
def schema() -> dict[str, Any]:
    """From inside the package in a wheel, and from beside it in a clone."""
    package = Path(__file__).parents[1]
    path = package / SCHEMA_FILE if (package / SCHEMA_FILE).is_file() else package.parent / SCHEMA_FILE
    loaded: dict[str, Any] = json.loads(path.read_bytes())
    return loaded


@cache
def _validator(part: str | None) -> Any:
    whole = schema()
    return jsonschema_rs.validator_for(
        whole if part is None else {**whole["properties"][part], "$defs": whole["$defs"]}
    )


def schema_faults(value: Any, part: str | None = None) -> list[Fault]:
    """Of a whole record, or of the value of its field `part`."""
    validator, start = _validator(part), [part] if part else []
    try:
        if validator.is_valid(value):
            return []
        errors = list(islice(validator.iter_errors(value), MOST_FAULTS))
    except ValueError as error:
        return [(part or WHOLE_FILE, TOO_DEEP if "ecursion" in str(error) else "holds text that is not valid Unicode")]
    return [(_field([*start, *error.instance_path]), _explain(error)) for error in errors]


def _field(path: list[Any]) -> str:
    written = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return shorten(written.removeprefix(".")) or "(record)"


def _explain(error: Any) -> str:
    if error.instance_path == ["schema_version"]:
        return f"{shorten(error.message)}; a newer format needs a newer CaMeLS"
    if error.schema_path[-2:] == ["text", "pattern"]:
        return "must be one line of text, without control characters"
    return shorten(error.message)
