"""Python callers get the checks that the command line makes while parsing."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin

import numpy as np

from camels.errors import InputError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

WORDS: dict[Any, str] = {
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    str: "text",
    os.PathLike: "a path",
    Iterable: "a list",
    Sequence: "a list",
    Mapping: "a dict",
    Callable: "a function",
    NoneType: "None",
}


def checked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Refuse unknown keywords and values that their annotation does not allow, before any work is done."""
    parameters = inspect.signature(function).parameters
    annotations: dict[str, Any] = {}
    for name, parameter in parameters.items():
        shared = parameter.kind == parameter.VAR_KEYWORD
        annotations |= get_args(parameter.annotation)[0].__annotations__ if shared else {name: parameter.annotation}

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Result:
        if unknown := keywords.keys() - annotations.keys():
            raise InputError(f"unknown option {min(unknown)!r}; {function.__name__} takes {', '.join(annotations)}")
        placed = [_plain(name, value, annotations[name]) for name, value in zip(parameters, arguments, strict=False)]
        named = {name: _plain(name, value, annotations[name]) for name, value in keywords.items()}
        return function(*placed, *arguments[len(placed) :], **named)

    return call


def _plain(name: str, value: Any, annotation: Any) -> Any:
    """The value as the command line would give it: a Python number, or a path with its ~ spelled out."""
    choices = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    kinds = [get_origin(choice) or choice for choice in choices]
    if name == "data" and isinstance(value, str) and "\n" in value:
        raise InputError("data must be a path, a name or a table, not the text of a file")
    if Any in kinds:
        return value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Real) and not isinstance(value, bool):
        if int in kinds and (isinstance(value, Integral) or float(value).is_integer()):
            return int(value)  # type: ignore[call-overload]
        if float in kinds or (bool in kinds and value in (0, 1)):
            return value if float in kinds else bool(value)
    elif os.PathLike in kinds and isinstance(value, str | os.PathLike):
        return os.path.expanduser(value)  # noqa: PTH111  (Path would turn "" into ".")
    elif any(isinstance(value, kind) for kind in kinds if kind is not int):
        return value
    elif Sequence in kinds and isinstance(value, Iterable):  # such as a frame's columns
        return list(value)
    wanted = " or ".join(WORDS.get(kind) or f"a {kind.__name__}" for kind in kinds)
    raise InputError(f"{name} must be {wanted}, not {value!r:.60}")
