"""The manual's reference pages, from the commands, the functions and the schema themselves."""

import inspect
import json
import re
from collections.abc import Iterator
from dataclasses import is_dataclass
from pkgutil import resolve_name
from typing import Any, get_args

import typer

import camels
from camels.files import write_text
from camels.publishing.site.text import Pages
from camels.records.schema import schema

PLACEHOLDERS = {"int>": "N", "float>": "NUMBER"}


def write_reference(pages: Pages) -> None:
    pages.write("commands", "reference/commands", commands=list(_commands()))
    exported = {name: getattr(camels, name) for name in camels.__all__ if not name.startswith("_")}
    pages.write(
        "python",
        "reference/python",
        functions=[_entry(name, value) for name, value in exported.items() if inspect.isfunction(value)],
        classes=[_entry(name, value) for name, value in exported.items() if inspect.isclass(value)],
    )
    pages.write("record", "reference/record", about=schema()["description"], fields=list(_fields(schema())))
    write_text(pages.folder / "reference" / "record.schema.json", json.dumps(schema(), indent=2))


def _commands() -> Iterator[dict[str, Any]]:
    # Found by name: the command line is documented here, and nothing else in this layer may depend on it.
    program: Any = typer.main.get_command(resolve_name("camels.cli.app:make_app")())
    for name, command in program.commands.items():
        context = typer.Context(command, info_name=name)
        records = filter(None, (parameter.get_help_record(context) for parameter in command.params))
        yield {
            "name": name,
            "usage": re.sub("[{}]", "", " ".join(["camels", name, *command.collect_usage_pieces(context)])),
            "paragraphs": inspect.cleandoc(command.help or "").split("\n\n"),
            "options": [(_with_placeholder(spelled), text) for spelled, text in records],
        }


def _with_placeholder(spelled: str) -> str:
    """`--jobs <int>` becomes `--jobs N`. An argument's name is its own placeholder."""
    name, _, kind = spelled.partition(" <")
    return f"{name} {PLACEHOLDERS.get(kind, 'TEXT')}" if kind and name.startswith("-") else name


def _entry(name: str, value: Any) -> dict[str, Any]:
    methods = vars(value).items() if inspect.isclass(value) else ()
    called = inspect.isfunction(value) or is_dataclass(value) or issubclass(value, tuple)
    return {
        "name": name,
        "signature": _signature(f"camels.{name}", value) if called else f"class camels.{name}",
        "paragraphs": _paragraphs(value),
        "methods": [
            {"signature": _signature(key, method), "paragraphs": _paragraphs(method)}
            for key, method in methods
            if inspect.isfunction(method) and method.__doc__ and not key.startswith("_")
        ],
    }


def _paragraphs(value: Any) -> list[str]:
    text = inspect.cleandoc(value.__doc__ or "")
    return [] if text.startswith(f"{value.__name__}(") else text.split("\n\n")  # data classes make such a text up


def _signature(name: str, value: Any) -> str:
    """Names and defaults, with the keywords that `**options` stands for spelled out."""
    words = []
    for parameter in inspect.signature(value).parameters.values():
        if parameter.kind == parameter.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        if parameter.kind == parameter.VAR_KEYWORD and (unpacked := get_args(parameter.annotation)):
            words += ["*"] * ("*" not in words) + [f"{key}=..." for key in unpacked[0].__annotations__]
        elif parameter.name != "self":
            words.append(re.sub("=<.*>", "=...", str(parameter.replace(annotation=parameter.empty))))
    return f"{name}({', '.join(words)})"


def _fields(node: dict[str, Any], path: str = "") -> Iterator[dict[str, Any]]:
    def resolved(part: dict[str, Any]) -> dict[str, Any]:
        return schema()["$defs"][part["$ref"].rpartition("/")[2]] | part if "$ref" in part else part

    for name, part in node.get("properties", {}).items():
        field = resolved(part)
        kinds = field.get("type", [])
        values = field.get("enum", [field["const"]] if "const" in field else [])
        yield {
            "path": path + name,
            "kind": ", ".join(map(json.dumps, values)) or (kinds if isinstance(kinds, str) else " or ".join(kinds)),
            "required": name in node.get("required", ()),
            "about": field.get("description", ""),
        }
        yield from _fields(field, f"{path}{name}.")
        yield from _fields(resolved(field.get("items", {})), f"{path}{name}[].")
