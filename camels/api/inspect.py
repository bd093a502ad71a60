"""What was read, what was dropped and why, and the features."""

from typing import Any, Unpack

from camels.api.keywords import checked
from camels.features.describe import describe
from camels.protocol.dataset import DataOptions, load


@checked
def inspect(data: Any, **options: Unpack[DataOptions]) -> dict[str, Any]:
    """Read and prepare `data`, and return its fingerprint, task, counts and features."""
    dataset = load(data, options)
    return dataset.summary() | {"protocol": dataset.protocol.to_json(), "features": describe(dataset)}
