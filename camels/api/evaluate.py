"""Run algorithms on the user's data."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Unpack

from camels.api.keywords import checked
from camels.api.options import RunOptions, data_options, limits_of, pool_of
from camels.errors import CamelsError
from camels.evaluation.jobs import Pool
from camels.evaluation.limits import Limits, Result
from camels.evaluation.runner import run_algorithms
from camels.features.describe import describe
from camels.protocol.dataset import Dataset, load
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import Choice, choose
from camels.records import store
from camels.records.record import About, make_record
from camels.records.table import COSTS
from camels.selection.objective import measure_for


@checked
def evaluate(
    data: Any,
    algorithms: Choice = None,
    *,
    metric: str | None = None,
    folds: int | None = None,
    **options: Unpack[RunOptions],
) -> dict[str, Any]:
    """Run `algorithms` under the protocol and keep a local record. Results come best first by `metric`."""
    limits = limits_of(options)
    dataset = load(data, data_options(options))
    measure = measure_for(dataset.task, metric)
    with pool_of(options) as pool:
        features, results = measure_dataset(dataset, choose(dataset.task, algorithms), pool, limits, folds)
    require_success(results)
    # The local record is never sent, so its numbers stay exact.
    path = store.write(make_record(dataset, features, results, limits, About(), exact=True), store.local_folder())

    def standing(result: Result) -> float:
        values = flatten(result)
        return -measure.utility(values) if values.keys() >= set(measure.needs) else float("inf")

    return dataset.summary() | {"metric": measure.name, "results": sorted(results, key=standing), "record": str(path)}


def measure_dataset(
    dataset: Dataset, algorithms: list[Algorithm], pool: Pool, limits: Limits, folds: int | None
) -> tuple[dict[str, float], list[Result]]:
    """Features and results. The probes run while the workers start."""
    dataset.identity  # noqa: B018  (computed once, before two threads want it)
    with ThreadPoolExecutor(1) as side:
        features = side.submit(describe, dataset)
        results = run_algorithms(dataset, algorithms, pool, limits, folds)
        return features.result(), results


def flatten(result: Result) -> dict[str, float]:
    """Scores and costs by name; nothing for a run that failed."""
    if result["status"] != "ok":
        return {}
    return result["scores"] | {name: result[name] for name in COSTS if name in result}


def require_success(results: list[Result]) -> None:
    if all(result["status"] != "ok" for result in results):
        reasons = [f"{result['algorithm']}: {result['status']} ({result.get('message', '')})" for result in results]
        raise CamelsError(f"no algorithm succeeded. {'; '.join(reasons[:3])}")
