"""New settings for one algorithm, from Optuna, given how earlier ones did."""

import itertools
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from camels.errors import InputError, require
from camels.recommenders.algorithm import Range, Settings

if TYPE_CHECKING:
    from optuna import Study
    from optuna.distributions import BaseDistribution

Space = Mapping[str, Range | tuple[Any, ...]]
Tried = Sequence[tuple[Settings, float | None]]  # with the utility, or None while it runs

SAMPLERS = ("tpe", "gp", "random", "grid")
GRID_STEPS = 4
LARGEST_GRID = 100_000
OFFERS = 8
# With few trials TPE roams, and wastes a good start. So all but every third offer stays within this share of each
# range from the best settings, and keeps their choices.
WIDE_EVERY, REACH = 3, 0.2
MOST_REMEMBERED = 120  # a sampler's time grows with its history


def check_sampler(name: str) -> None:
    if name not in SAMPLERS:
        raise InputError(f"--sampler must be one of {', '.join(SAMPLERS)}, not {name!r}")
    require("optuna", "tune")
    if name == "gp":
        require("torch", "recommenders")


def load_sampler(name: str) -> None:
    for module in ("optuna", "torch") if name == "gp" else ("optuna",):
        import_module(module)


def searched(space: Space) -> Space:
    return {name: values for name, values in space.items() if not (isinstance(values, Range) and values.effort)}


def is_whole(values: Range) -> bool:
    return isinstance(values.low, int) and isinstance(values.high, int)


def distribution(values: Range | tuple[Any, ...]) -> "BaseDistribution":
    from optuna import distributions

    if not isinstance(values, Range):
        return distributions.CategoricalDistribution(values)
    if is_whole(values):
        return distributions.IntDistribution(int(values.low), int(values.high), log=values.log)
    return distributions.FloatDistribution(values.low, values.high, log=values.log)


def offers(sampler: str, space: Space, tried: Tried, best: Settings, seed: int) -> Iterator[dict[str, Any]]:
    """Settings to try, in order of preference, since the caller may find the first tried or too slow."""
    if sampler == "grid":
        axes = [_steps(values, GRID_STEPS) for values in space.values()]
        points = list(itertools.islice(itertools.product(*axes), LARGEST_GRID))
        # Shuffled, so that a grid that is cut short has still varied every setting.
        for place in np.random.default_rng(seed).permutation(len(points)):
            yield dict(zip(space, points[place], strict=True))
        return
    draw = int(np.random.default_rng([seed, len(tried)]).integers(2**31))
    rounds = [(kind, space) for kind in dict.fromkeys((sampler, "random"))]
    if sampler == "tpe" and len(tried) % WIDE_EVERY:
        rounds.insert(0, (sampler, _around(best, space)))
    for kind, region in rounds:
        distributions = {name: distribution(values) for name, values in region.items()}
        inside = [trial for trial in tried if kind != "random" and (region is space or _holds(region, trial[0]))]
        with quiet_optuna():
            study = study_of(region, _remembered(inside), _sampler(kind, draw))
        for _ in range(1 if kind == "gp" else OFFERS):
            with quiet_optuna():
                params = study.ask(distributions).params
            yield {name: _tidy(value, space[name]) for name, value in params.items()}


def study_of(space: Space, tried: Tried, sampler: Any = None) -> "Study":
    import optuna

    study = optuna.create_study(direction="maximize", sampler=sampler)
    distributions = {name: distribution(values) for name, values in space.items()}
    for settings, utility in tried:
        params = {name: _within(settings.get(name), values) for name, values in space.items()}
        state = optuna.trial.TrialState.RUNNING if utility is None else optuna.trial.TrialState.COMPLETE
        study.add_trial(
            optuna.trial.create_trial(state=state, value=utility, params=params, distributions=distributions)
        )
    return study


@contextmanager
def quiet_optuna() -> Iterator[None]:
    from optuna import logging

    level = logging.get_verbosity()
    logging.set_verbosity(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(level)


def _sampler(kind: str, seed: int) -> Any:
    """The portfolio's entries take the place of random first trials."""
    from optuna import samplers

    if kind == "tpe":
        return samplers.TPESampler(seed=seed, n_startup_trials=1, multivariate=True, constant_liar=True)
    return samplers.GPSampler(seed=seed, n_startup_trials=3) if kind == "gp" else samplers.RandomSampler(seed)


def _around(best: Settings, space: Space) -> Space:
    def narrowed(name: str, values: Range | tuple[Any, ...]) -> Range | tuple[Any, ...]:
        centre = _within(best.get(name), values)
        if not isinstance(values, Range):
            return (centre,)
        if values.log:
            step = (values.high / values.low) ** REACH
            ends = centre / step, centre * step
        else:
            step = (values.high - values.low) * REACH
            ends = centre - step, centre + step
        return Range(_tidy(ends[0], values), _tidy(ends[1], values), values.log)

    return {name: narrowed(name, values) for name, values in space.items()}


def _holds(region: Space, settings: Settings) -> bool:
    return all(
        values.low <= settings[name] <= values.high if isinstance(values, Range) else settings[name] in values
        for name, values in region.items()
        if name in settings
    )


def _remembered(tried: Tried) -> Tried:
    """The best, and the latest."""
    by_utility = sorted(range(len(tried)), key=lambda place: math.inf if (u := tried[place][1]) is None else u)
    kept = {*by_utility[-MOST_REMEMBERED // 3 :], *range(len(tried))[-MOST_REMEMBERED * 2 // 3 :]}
    return [tried[place] for place in sorted(kept)]


def _steps(values: Range | tuple[Any, ...], count: int) -> list[Any]:
    if not isinstance(values, Range):
        return list(values)
    points = (np.geomspace if values.log else np.linspace)(values.low, values.high, count).tolist()
    return list(dict.fromkeys(_tidy(point, values) for point in points))


def _tidy(value: Any, values: Range | tuple[Any, ...]) -> Any:
    if not isinstance(values, Range):
        return value
    return min(values.high, max(values.low, round(value) if is_whole(values) else float(f"{value:.3g}")))


def _within(value: Any, values: Range | tuple[Any, ...]) -> Any:
    """An entry that leaves a setting to its library is taken to be in the middle of the range."""
    if not isinstance(values, Range):
        return value if value in values else values[0]
    steps = _steps(values, 3)
    return steps[len(steps) // 2] if value is None else _tidy(value, values)
