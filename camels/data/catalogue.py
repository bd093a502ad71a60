"""Public data sets known by name, as listed in catalogue.toml."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from camels.errors import InputError


class File(NamedTuple):
    name: str
    url: str
    sha256: str | None


class Entry(NamedTuple):
    name: str
    family: str
    domain: str
    credit: str
    terms: str
    layout: str
    files: tuple[File, ...]
    offline: bool  # the publisher no longer serves it

    @property
    def url(self) -> str:
        return self.files[0].url


def _source() -> str:
    return Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")


@cache
def _rules() -> dict[str, Any]:
    """Layouts and aliases alone: every read needs them, and they parse ten times faster than the whole."""
    return tomllib.loads(_source().partition("[[collections]]")[0])


@cache
def entries() -> dict[str, Entry]:
    found = {}
    for group in tomllib.loads(_source())["collections"]:
        about = group["family"], group["domain"], group["credit"], group["terms"]
        for name, row in group["sets"].items():
            files = tuple(
                File(
                    part["file"].rpartition("/")[2],
                    group.get("page") or group["base"] + part["file"],
                    part.get("sha256"),
                )
                for part in row.get("parts", [row])
            )
            found[name] = Entry(name, *about, row.get("layout", group["layout"]), files, group.get("offline", False))
    return found


def find(name: str) -> Entry | None:
    if "." in name or "/" in name:
        return None
    name = name.lower().replace("_", "-")
    return entries().get(_rules()["aliases"].get(name, name))


def closest(name: str) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(name.lower()[:100], entries(), n=1, cutoff=0.75)), None)


def layout(name: str) -> str:
    """The --columns value for a layout, or for the layout of a data set."""
    layouts = _rules()["layouts"]
    entry = None if name in layouts else find(name)
    if entry is None and name not in layouts:
        raise InputError(f"--columns layout= takes a data set's name, none, or one of {', '.join(layouts)}")
    return str(layouts[entry.layout if entry else name]["columns"])


def recognise(file_name: str, head: bytes) -> str | None:
    """The layout of a publisher's file, from its name or how it begins."""
    for name, rule in _rules()["layouts"].items():
        if "name" in rule and re.fullmatch(rule["name"], file_name.lower()):
            return str(name)
        if "first_line" in rule and re.match(rule["first_line"].encode(), head.removeprefix(b"\xef\xbb\xbf")):
            return str(name)
    return None
