"""Which recommender algorithm should I use on my data?

Each command is a function here. They load on first use, so that one never pays for another's imports.
"""

from importlib import import_module
from typing import Any

from camels.errors import CamelsError, InputError
from camels.version import __version__

COMMANDS = (
    *("predict", "inspect", "evaluate", "tune", "build", "recommend", "donate", "update", "algorithms", "datasets"),
    *("export", "benchmark", "verify", "release", "site"),
)
_HOMES = {command: f"api.{command}" for command in COMMANDS} | {
    "load_records": "api.export",
    "load_model": "api.recommend",
    "register": "api.register",
    "Algorithm": "recommenders.algorithm",
    "Fit": "recommenders.algorithm",
    "Range": "recommenders.algorithm",
    "Factors": "recommenders.scorer",
    "Scorer": "recommenders.scorer",
    "Metric": "protocol.metrics",
    "Task": "protocol.tasks",
    "Learner": "selection.learners",
}

__all__ = ["CamelsError", "InputError", "__version__"]
__all__ += _HOMES


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'camels' has no attribute {name!r}")
    return getattr(import_module(f"camels.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
