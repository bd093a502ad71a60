"""Evaluate algorithms on a data set: plan the runs, resume from the cache and sum up the folds."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from statistics import fmean
from typing import Any

from camels.data.interactions import Shape
from camels.errors import CamelsError, install_line
from camels.evaluation import cache
from camels.evaluation.cache import Run
from camels.evaluation.jobs import MEGABYTE, Job, Outcome, Pool
from camels.evaluation.limits import Limits, Result
from camels.evaluation.trial import Bench, Measured, Trial
from camels.progress import progress_bar
from camels.protocol.dataset import Dataset
from camels.protocol.metrics import METRICS, Metric
from camels.protocol.splits import fold_count, training_shape
from camels.protocol.tasks import TASKS
from camels.recommenders.algorithm import Algorithm
from camels.recommenders.portfolio import ALGORITHMS
from camels.rounding import significant


def check_installed(algorithms: Sequence[Algorithm]) -> None:
    if missing := sorted({a.library for a in algorithms if a.library and not cache.library_version(a.library)}):
        raise CamelsError(f"{', '.join(missing)} not installed; {install_line('recommenders')}")


def run_algorithms(
    dataset: Dataset,
    algorithms: Sequence[Algorithm],
    pool: Pool,
    limits: Limits,
    folds: int | None = None,
    fresh: bool = False,
) -> list[Result]:
    """One result for each algorithm, in their order. `fresh` ignores the cache."""
    check_installed(algorithms)
    task, protocol = dataset.task, dataset.protocol
    fold_numbers = range(fold_count(len(dataset.prepared.data), protocol, folds))
    metrics, key = tuple(task.metrics()), dataset.fingerprint + protocol.hash
    own_metrics = [metric.compute for metric in metrics if metric not in METRICS.built_in()]
    own_code: list[Callable[..., Any]] = [*own_metrics, *([] if task in TASKS.built_in() else [task.judge])]
    shape = training_shape(dataset.prepared.data.shape)
    runs: dict[str, dict[int, Run]] = {algorithm.name: {} for algorithm in algorithms}
    paths, missing = {}, []
    for fold in fold_numbers:
        for algorithm in sorted(algorithms, key=lambda entry: -entry.seconds(shape, entry.settings)):
            own_fit = [] if algorithm in ALGORITHMS.built_in() else [algorithm.load()]
            path = paths[algorithm.name, fold] = cache.run_path(key, algorithm, fold, own_code + own_fit)
            if not fresh and (run := cache.recall(path, limits.seconds, limits.memory_mb)) is not None:
                runs[algorithm.name][fold] = run
            else:
                missing.append(Trial(algorithm, fold, metrics))
    missing = [trial for trial in missing if all(run.status == "ok" for run in runs[trial.algorithm.name].values())]
    if missing:
        bench = Bench(key, dataset.ordered.data, protocol, task)

        def keep(trial: Trial, outcome: Outcome) -> None:
            run = runs[trial.algorithm.name][trial.fold] = _as_run(outcome, limits)
            cache.remember(paths[trial.algorithm.name, trial.fold], run)

        _run_trials(
            bench, missing, pool, lambda trial: make_job(trial, trial.algorithm, trial.fold, shape, limits), keep
        )
    return [_sum_up(algorithm, runs[algorithm.name], metrics) for algorithm in algorithms]


def make_job(work: Any, algorithm: Algorithm, fold: int, shape: Shape, limits: Limits) -> Job:
    shares = algorithm.shares and algorithm.shares(algorithm.settings)
    return Job(
        work,
        limits.seconds,
        limits.memory_mb * MEGABYTE,
        algorithm.memory(shape, algorithm.settings),
        algorithm.library,
        shares and (shares, fold),
        usual_seconds=algorithm.seconds(shape, algorithm.settings) if algorithm in ALGORITHMS.built_in() else 0,
        shares_fit=algorithm.shares_fit,
    )


def _run_trials(
    bench: Bench,
    trials: list[Trial],
    pool: Pool,
    job_for: Callable[[Trial], Job],
    keep: Callable[[Trial, Outcome], None],
) -> None:
    """An algorithm's next fold starts when its last has succeeded, so a limit is never run into twice."""
    queues: dict[str, list[Trial]] = {}
    for trial in trials:
        queues.setdefault(trial.algorithm.name, []).append(trial)
    running: dict[Future[Outcome], Trial] = {}

    def start_next(name: str) -> None:
        if queues[name]:
            trial = queues[name].pop(0)
            running[pool.submit(bench, job_for(trial))] = trial

    with progress_bar("Evaluating", len(trials)) as advance:
        for name in queues:
            start_next(name)
        while running:
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                trial, outcome = running.pop(future), future.result()
                keep(trial, outcome)
                if outcome.status == "ok":
                    start_next(trial.algorithm.name)
                advance(1 if outcome.status == "ok" else 1 + len(queues[trial.algorithm.name]))


def _as_run(outcome: Outcome, limits: Limits) -> Run:
    if outcome.status != "ok":
        seconds = limits.seconds if outcome.status == "timeout" else 0
        return Run(outcome.status, fit_seconds=seconds, memory_mb=outcome.memory / MEGABYTE, message=outcome.message)
    measured: Measured = outcome.value
    seconds_here = measured.fit_seconds * outcome.speed, measured.score_seconds * outcome.speed
    memory_mb = (outcome.memory + measured.shared_bytes) / MEGABYTE
    return Run("ok", measured.scores, measured.fallback_share, *seconds_here, memory_mb)


def _sum_up(algorithm: Algorithm, by_fold: dict[int, Run], metrics: Sequence[Metric]) -> Result:
    runs = [by_fold[fold] for fold in sorted(by_fold)]
    failed = next((run for run in runs if run.status != "ok"), None)
    result: Result = {
        "algorithm": algorithm.name,
        "settings": dict(algorithm.settings),
        "library_version": cache.library_version(algorithm.library),
        "status": failed.status if failed else "ok",
        "scores": {},
    }
    if failed:
        bounds: dict[str, Result] = {
            "timeout": {"fit_seconds": failed.fit_seconds},
            "memout": {"memory_mb": int(failed.memory_mb)},
        }
        return result | bounds.get(failed.status, {}) | {"message": failed.message}
    defined = [metric for metric in metrics if all(metric.name in run.scores for run in runs)]
    by_metric = {metric.name: [run.scores[metric.name] for run in runs] for metric in defined}
    return result | {
        "scores": {name: significant(fmean(scores), 6) for name, scores in by_metric.items()},
        "fold_scores": {m.name: [significant(score, 6) for score in by_metric[m.name]] for m in defined if m.per_fold},
        "folds": len(runs),
        "fallback_share": significant(fmean(run.fallback_share for run in runs), 2),
        "fit_seconds": significant(fmean(run.fit_seconds for run in runs), 3),
        "score_seconds": significant(fmean(run.score_seconds for run in runs), 3),
        "memory_mb": round(max(run.memory_mb for run in runs)),
    }
