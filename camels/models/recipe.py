"""From a tuning result back to the algorithm that it describes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from camels.data.interactions import Shape
from camels.errors import InputError
from camels.evaluation.runner import check_installed
from camels.models.blend import BLEND, CORNERS, blend_of
from camels.protocol.tasks import Task
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import choose

Tuned = Mapping[str, Any] | str | PathLike[str]
NOT_A_RESULT = "--tuned takes a result of `camels tune`"


def read_tuned(tuned: Tuned) -> Mapping[str, Any]:
    try:
        result = tuned if isinstance(tuned, Mapping) else json.loads(Path(tuned).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{NOT_A_RESULT}, and {tuned} cannot be read as one: {error}") from None
    if not (isinstance(result, Mapping) and isinstance(result.get("algorithm"), str) and "params" in result):
        raise InputError(f"{NOT_A_RESULT}, with its `algorithm` and `params`")
    if not (isinstance(result.get("task", ""), str) and isinstance(result.get("min_rating"), int | float | None)):
        raise InputError(f"{NOT_A_RESULT}, and this one's `task` or `min_rating` is damaged")
    return result


def algorithm_of(result: Mapping[str, Any], task: Task, own: Sequence[Algorithm] = ()) -> Algorithm:
    """Names are looked up in `own` and then in the registry, so a result can name no other code."""
    try:
        if result["algorithm"] != BLEND:
            return _with_params(result, task, own)
        members = result["params"]["members"]
        weights = np.array([member["weights"] for member in members], float)
        if weights.shape != (len(members), CORNERS) or not np.isfinite(weights).all():
            raise InputError(f"each member of a blend needs {CORNERS} finite weights")
        return blend_of([_with_params(member, task, own) for member in members], weights, task.base)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{NOT_A_RESULT}, and this one's `params` are damaged ({error!r})") from None


def _with_params(described: Mapping[str, Any], task: Task, own: Sequence[Algorithm]) -> Algorithm:
    name, params = described["algorithm"], described["params"]
    (entry,) = choose(task, [next((algorithm for algorithm in own if algorithm.name == name), name)])
    if unknown := params.keys() - entry.settings.keys() - entry.space.keys():
        raise InputError(f"{entry.name} has no setting {min(unknown)!r}")
    check_installed([entry])
    algorithm = replace(entry, settings={**entry.settings, **params})
    float(algorithm.memory(Shape(1, 1, 1, 1, 1), algorithm.settings))  # sizes that are not numbers fail here
    return algorithm
