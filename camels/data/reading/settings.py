"""The `--columns` option: which column holds what, and settings that settle an ambiguous file."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from camels.errors import InputError

Columns = str | Mapping[str, object] | Sequence[str] | None

# Each role, and the slot of a row that it fills.
SLOTS = {"user": "user", "item": "item", "rating": "value", "count": "value", "value": "value", "time": "time"}
ALIASES = {"timestamp": "time", "date": "time", "user_id": "user", "item_id": "item", "sep": "separator"}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "pipe": "|"}
CHOICES = {
    "dates": ("dmy", "mdy", "ymd"),
    "decimal": ("point", "comma"),
    "header": ("yes", "no"),
    "ids": ("text", "numbers"),
    "quotes": ("yes", "text", "drop"),
    "shape": ("rows", "matrix", "jester"),
}
FREE_SETTINGS = ("encoding", "layout", "member", "separator", "sheet", "skip", "unrated")
NO_COLUMN = "-"


@dataclass(frozen=True)
class Settings:
    roles: dict[str, str | int] = field(default_factory=dict)  # role -> a column's name or position, or NO_COLUMN
    dates: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: str | None = None
    ids: str | None = None
    layout: str | None = None
    member: str | None = None
    quotes: str | None = None
    separator: str | None = None
    shape: str | None = None
    sheet: str | None = None
    skip: int | None = None
    unrated: float | None = None

    def over(self, defaults: "Settings") -> "Settings":
        """These settings, with what they leave open taken from `defaults`."""
        filled = {SLOTS[role] for role in self.roles}
        roles = {role: column for role, column in defaults.roles.items() if SLOTS[role] not in filled} | self.roles
        chosen: dict[str, Any] = {name: value for name, value in vars(self).items() if value is not None}
        return replace(replace(defaults, **chosen), roles=roles)


def parse_settings(columns: Columns) -> Settings:
    order, pairs = _split(columns)
    roles: dict[str, str | int] = {}
    options: dict[str, Any] = {}
    given: list[tuple[str, str | int]] = [(role, at) for at, role in enumerate(order) if role not in (NO_COLUMN, "")]
    for key, value in [*given, *pairs]:
        name = ALIASES.get(key.lower(), key.lower())
        if name in options or (name in SLOTS and any(SLOTS[name] == SLOTS[other] for other in roles)):
            raise InputError(f"--columns gives more than one {SLOTS.get(name, name)}")
        if name in SLOTS:
            roles[name] = value
        elif isinstance(value, str) and (name in CHOICES or name in FREE_SETTINGS):
            options[name] = _setting(name, value)
        else:
            raise InputError(
                f"--columns does not know {key!r}; list roles in the file's order (item,user,-,rating) or name columns "
                f"(user=customer,item=sku). Roles: {', '.join(SLOTS)}. "
                f"Settings: {', '.join(sorted([*CHOICES, *FREE_SETTINGS]))}"
            )
    if order:
        if not {"user", "item"} <= roles.keys():
            raise InputError("--columns must give both user and item when it lists roles in order")
        filled = {SLOTS[role] for role in roles}
        roles |= {slot: NO_COLUMN for slot in ("value", "time") if slot not in filled}
    return Settings(roles, **options)


def _split(columns: Columns) -> tuple[list[str], list[tuple[str, str]]]:
    """The roles listed in order, and the name=value pairs."""
    if isinstance(columns, Mapping):
        return [], [(str(key), NO_COLUMN if value is None else str(value)) for key, value in columns.items()]
    if isinstance(columns, str):
        columns = next(csv.reader([" ".join(columns.splitlines())], skipinitialspace=True), [])
    parts = [NO_COLUMN if part is None else str(part) for part in ([] if columns is None else columns)]
    pairs = [part.split("=", 1) for part in parts if "=" in part]
    order = [part.strip() for part in parts if "=" not in part]
    return order if any(order) else [], [(key.strip(), value.strip(" ")) for key, value in pairs]


def _setting(name: str, value: str) -> object:
    if name in CHOICES:
        choice = {"true": "yes", "false": "no"}.get(value.lower(), value.lower())
        if choice not in CHOICES[name]:
            raise InputError(f"--columns {name}= takes {' or '.join(CHOICES[name])}, not {value!r}")
        return choice
    if name == "separator":
        if not value or not value.isascii() or set(value) & set('"\r\n\0'):
            raise InputError(f"--columns separator= takes comma, semicolon, tab, space, pipe or a sign, not {value!r}")
        return SEPARATORS.get(value.lower(), value)
    try:
        if name == "encoding":
            "a".encode(value)
        return abs(int(value)) if name == "skip" else float(value) if name == "unrated" else value
    except (ValueError, LookupError):
        wanted = "the name of an encoding, such as cp1252" if name == "encoding" else "a number"
        raise InputError(f"--columns {name}= takes {wanted}, not {value!r}") from None
