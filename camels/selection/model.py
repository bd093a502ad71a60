"""Everything learned from one score table."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from camels.protocol.metrics import METRICS
from camels.records.table import ScoreTable, load_arrays, save_arrays
from camels.selection.costs import fit_costs
from camels.selection.examples import Examples
from camels.selection.forecast import Forecast
from camels.selection.inputs import Inputs
from camels.selection.kernel import KernelRegressor
from camels.selection.learners import OURS, Learner, Relative
from camels.selection.likeness import Likeness
from camels.selection.noise import fold_noise
from camels.selection.targets import Targets


@dataclass(frozen=True)
class Model:
    algorithms: list[str]
    forecasts: dict[str, Forecast]
    noise: dict[str, float]  # of measured scores; see `fold_noise`
    costs: np.ndarray
    likeness: Likeness

    @classmethod
    def fit(cls, table: ScoreTable, learner: Learner = OURS, metrics: Iterable[str] | None = None) -> "Model":
        from threadpoolctl import threadpool_limits

        wanted = [
            name
            for name in (table.metrics if metrics is None else metrics)
            if name in table.metrics and METRICS.find(name)
        ]
        with threadpool_limits(1):  # sums in one order, so the same records give the same bytes
            forecasts = {name: Forecast.fit(learner, Examples.of(table, name)) for name in wanted}
            noise = {name: fold_noise(table, name) for name in wanted}
            return cls(table.algorithms, forecasts, noise, fit_costs(table), Likeness.fit(table))

    def save(self, path: Path) -> None:
        """Only our own learner is plain arrays."""
        arrays: dict[str, np.ndarray] = {}
        places: dict[tuple[Any, ...], str] = {}

        def pack(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                key = places.setdefault((value.dtype.str, value.shape, value.tobytes()), f"a{len(places)}")
                arrays[key] = value
                return {"array": key}
            return {name: pack(part) for name, part in value.items()} if isinstance(value, dict) else value

        save_arrays(path, pack(asdict(self)), arrays)

    @classmethod
    def load(cls, path: Path) -> "Model":
        labels, arrays = load_arrays(path)

        def unpack(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            return arrays[value["array"]] if "array" in value else {name: unpack(part) for name, part in value.items()}

        def forecast(predict: dict[str, Any], **rest: Any) -> Forecast:
            parts = Inputs(**predict["inputs"]), Targets(**predict["targets"]), KernelRegressor(**predict["regressor"])
            return Forecast(Relative(*parts), **rest)

        stored = unpack(labels)
        likeness = Likeness(**stored["likeness"] | {"inputs": Inputs(**stored["likeness"]["inputs"])})
        forecasts = {name: forecast(**parts) for name, parts in stored["forecasts"].items()}
        return cls(**stored | {"forecasts": forecasts, "likeness": likeness})
