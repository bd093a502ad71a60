"""All features of a data set."""

from camels.features.measures import count_measures, rating_measures
from camels.protocol.dataset import Dataset

# Raise when features are added. A feature whose meaning changes takes a new name, since old records cannot follow.
VERSION = 2


def describe(dataset: Dataset) -> dict[str, float]:
    from threadpoolctl import threadpool_limits

    data, colours = dataset.prepared.data, dataset.identity[1]
    features = count_measures(data)
    if dataset.task.base == "rating":
        from camels.features.rating_probes import rating_probes

        with threadpool_limits(1):  # on arrays this small, threads only cost
            features |= rating_measures(data) | rating_probes(data, colours)
    else:
        from camels.features.ranking_probes import ranking_probes

        with threadpool_limits(1):
            features |= ranking_probes(data, colours)
    return {name: _tidy(float(value)) for name, value in features.items()}


def _tidy(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else float(f"{value:.6g}")
