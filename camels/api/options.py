"""Keywords that several functions share."""

from collections.abc import Mapping
from contextlib import closing
from os import PathLike
from typing import Any, cast

from camels.evaluation.jobs import Pool
from camels.evaluation.limits import Limits
from camels.files import writable_home
from camels.protocol.dataset import DataOptions

Folder = str | PathLike[str]


class RunOptions(DataOptions, total=False):
    """Keywords of every function that fits algorithms."""

    time_limit: float  # seconds for each fit with its scoring
    memory_limit: float | None  # megabytes for each fit
    jobs: int | None
    scheduler: str | None  # the address of a Dask cluster to run on


def data_options(options: Mapping[str, Any]) -> DataOptions:
    return cast(DataOptions, {name: options[name] for name in DataOptions.__optional_keys__ & options.keys()})


def limits_of(options: RunOptions) -> Limits:
    return Limits.of(options.get("time_limit", 600), options.get("memory_limit"))


def pool_of(options: RunOptions) -> "closing[Pool]":
    from camels.evaluation.pool import open_pool

    writable_home()
    return closing(open_pool(options.get("jobs"), options.get("scheduler")))
