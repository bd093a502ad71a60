"""Every algorithm's scores and costs on one data set: measured where records have them, and otherwise predicted."""

from dataclasses import dataclass

import numpy as np

from camels.data.interactions import Shape
from camels.errors import InputError
from camels.evaluation.machine import REFERENCE_CALIBRATION, known_calibration
from camels.features.measures import shape_of
from camels.protocol.splits import training_shape
from camels.records.table import COSTS, NOT_RUN, OK, STATUSES, ScoreTable
from camels.selection.costs import predict_costs, unlearned_costs
from camels.selection.examples import one_row
from camels.selection.model import Model
from camels.selection.noise import UNKNOWN_NOISE, margins

COST_DOUBT = 2.0  # costs are right within about this factor


class UnforeseeableError(InputError):
    """The records say nothing about a metric on this data."""


@dataclass(frozen=True)
class Estimates:
    algorithms: list[str]
    values: dict[str, np.ndarray]  # metric or cost -> (score, low, high) x algorithm; NaN where nothing is known
    measured: np.ndarray  # mask of the algorithms whose scores are from records
    failures: dict[str, str]  # algorithm -> its status on this data, where that is no matter of limits


def estimate(
    model: Model,
    task: str,
    needs: tuple[str, ...],
    features: dict[str, float],
    unpruned: Shape,
    known: ScoreTable | None,
) -> Estimates:
    """No `needs` means every metric that there is."""
    recorded = [] if known is None else known.algorithms
    names = list(dict.fromkeys([*model.algorithms, *recorded]))
    places = np.array([names.index(name) for name in recorded], int)
    available = dict.fromkeys([*model.forecasts, *([] if known is None else known.metrics)])
    metrics = [name for name in needs or available if name not in COSTS]
    if lacking := [name for name in metrics if name not in available]:
        raise UnforeseeableError(f"no record has {lacking[0]}; measure it with `camels evaluate`")
    if "mape" in metrics and features.get("rating_min", 1) <= 0:
        if needs:
            raise UnforeseeableError("mape is undefined where a rating is 0 or below")
        metrics.remove("mape")
    values = {name: _scores(model, name, features, known, places, len(names)) for name in metrics}
    costs = _costs(model, task, names, features, unpruned, known, places)
    values |= {name: np.outer([1, 1 / COST_DOUBT, COST_DOUBT], costs[:, column]) for column, name in enumerate(COSTS)}
    status = np.full(len(names), NOT_RUN)
    if known is not None:
        status[places] = np.where(
            _has_all(known, metrics if needs else []) | (known.status[0] != OK), known.status[0], NOT_RUN
        )
    failures = {
        name: STATUSES[code]
        for name, code in zip(names, status, strict=True)
        if code >= 0 and STATUSES[code] in ("crash", "not_applicable")
    }
    return Estimates(names, values, status == OK, failures)


def _has_all(known: ScoreTable, metrics: list[str]) -> np.ndarray:
    having = [~np.isnan(known.values(name)[0]) if name in known.metrics else False for name in metrics]
    return np.all(np.broadcast_arrays(known.status[0] == OK, *having), axis=0)


def _scores(
    model: Model, metric: str, features: dict[str, float], known: ScoreTable | None, places: np.ndarray, count: int
) -> np.ndarray:
    truth, ends = np.full(count, np.nan), np.full((3, count), np.nan)
    if known is not None and metric in known.metrics:
        truth[places] = known.values(metric)[0]
    if (forecast := model.forecasts.get(metric)) is not None:
        row = one_row(features)
        predicted = forecast(row).scores
        # Measured scores show the level on this data, which is most of a prediction's error.
        both = np.flatnonzero((truth[: predicted.size] > 0) & (predicted[0] > 0))
        if len(both):
            trust = 1 / (forecast.below[both] + forecast.above[both] + 1e-9) ** 4
            leading = predicted[0, both] >= 0.3 * predicted.max()
            ratios = np.log(truth[both] / predicted[0, both])
            predicted = predicted * np.exp((trust * leading) @ ratios / (trust @ leading or 1))
        ends[:, : predicted.size] = np.vstack(forecast.around(predicted, row))
    if known is not None and metric in known.metrics:
        margin = np.full(count, np.nan)
        margin[places] = margins(known, metric, model.noise.get(metric, UNKNOWN_NOISE))
        bounds = (-np.inf, np.inf) if forecast is None else forecast.bounds
        measured = np.array(
            [truth, np.fmin(truth, (truth - margin).clip(*bounds)), np.fmax(truth, (truth + margin).clip(*bounds))]
        )
        ends = np.where(np.isnan(truth), ends, measured)
    return ends


def _costs(
    model: Model,
    task: str,
    names: list[str],
    features: dict[str, float],
    unpruned: Shape,
    known: ScoreTable | None,
    places: np.ndarray,
) -> np.ndarray:
    coefficients = np.concatenate([model.costs, unlearned_costs(len(names) - len(model.algorithms))])
    costs = predict_costs(coefficients, names, task, unpruned)
    if known is not None:
        as_measured = predict_costs(coefficients, names, task, training_shape(shape_of(features)))[places]
        surprise = np.nan_to_num(known.costs[0] / as_measured, nan=1)
        # A run that met a limit shows only that the cost is at least this.
        costs[places] *= np.where(known.status[0, :, None] == OK, surprise, np.maximum(surprise, 1))
    costs[:, :2] *= (known_calibration() or REFERENCE_CALIBRATION) / REFERENCE_CALIBRATION
    return costs
