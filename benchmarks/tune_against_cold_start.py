"""`camels tune` in 60 seconds against searches that start from nothing and get 600.

    python benchmarks/tune_against_cold_start.py [--methods tpe random auto-surprise] [--sets filmtrust:rating ...]

TPE and random search are Optuna's, over the same algorithms and spaces, on the same workers. They choose on the
first validation fold, and their final fit is outside their budget. All are scored on the same test fold.
Auto-Surprise runs on the rating sets after: pip install hyperopt rich && pip install --no-deps auto-surprise
Uninstall it afterwards: it brings a package named `tests`, which hides ours from the cluster test.
A full run takes over three hours, and goes on where it stopped.
"""

import json
import time
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import chdir, closing, redirect_stdout
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import numpy as np
import optuna
from tuning_runs import SCRATCH, corpus_file, kept, parser_for, tuned

from camels.evaluation.limits import Limits
from camels.evaluation.pool import open_pool
from camels.evaluation.runner import make_job
from camels.evaluation.trial import Trial
from camels.protocol.dataset import load
from camels.protocol.rating_metrics import Estimates
from camels.recommenders.algorithm import Algorithm, Range
from camels.recommenders.fitting import LIBRARY_SCALE
from camels.recommenders.portfolio import choose
from camels.selection.objective import measure_for
from camels.tuning.problem import Problem
from camels.tuning.samplers import is_whole

# None of these, nor their families, was used to develop the tuner.
SETS = [
    *(f"{name}:rating" for name in ("filmtrust", "flixster-monti", "bitcoin-otc", "mountainproject-nc")),
    *(f"{name}:ranking" for name in ("gowalla-ny", "youshu-booklists", "filmtrust", "douban-music")),
]
LONGEST_TRIAL = 0.2  # of the budget, as in `camels tune`


def suggest(trial: optuna.Trial, families: dict[str, list[Algorithm]]) -> Algorithm:
    """Settings outside a family's space, such as its read-out, are chosen among those of its entries."""
    family = trial.suggest_categorical("algorithm", list(families))
    entry = families[family][0]
    fixed = {json.dumps({k: v for k, v in one.settings.items() if k not in entry.space}) for one in families[family]}
    settings = json.loads(trial.suggest_categorical(f"{family} others", sorted(fixed)))
    for name, values in entry.space.items():
        if isinstance(values, Range):
            draw = trial.suggest_int if is_whole(values) else trial.suggest_float
            settings[name] = draw(f"{family} {name}", values.low, values.high, log=values.log)
        else:
            settings[name] = trial.suggest_categorical(f"{family} {name}", values)
    return replace(entry, name=family, settings=settings)


def cold_search(problem: Problem, method: str, seconds: float) -> dict:
    families: dict[str, list[Algorithm]] = {}
    for entry in choose(problem.dataset.task):
        families.setdefault(entry.base_name, []).append(entry)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    tpe = optuna.samplers.TPESampler(seed=0, constant_liar=True)
    study = optuna.create_study(
        direction="maximize", sampler=tpe if method == "tpe" else optuna.samplers.RandomSampler(0)
    )
    end, running, finished = time.time() + seconds, {}, []

    def job(algorithm: Algorithm, **limits):
        work = Trial(algorithm, 0, problem.metrics)
        return replace(make_job(work, algorithm, 0, problem.refit_shape, problem.limits), **limits)

    with closing(open_pool()) as pool:
        while running or time.time() < end:
            while len(running) < pool.size and time.time() < end:
                algorithm = suggest(trial := study.ask(), families)
                limited = job(algorithm, seconds=LONGEST_TRIAL * seconds, deadline=end)
                running[pool.submit(problem.validation, limited)] = trial, algorithm
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (trial, algorithm), outcome = running.pop(future), future.result()
                if outcome.status == "ok":
                    finished.append((problem.measure.utility(outcome.value.scores), algorithm))
                study.tell(trial, finished[-1][0] if outcome.status == "ok" else -1e9)
        for _, best in sorted(finished, key=lambda pair: -pair[0]):
            if (outcome := pool.submit(problem.test, job(best)).result()).status == "ok":
                score = problem.measure.score(outcome.value.scores)
                return {"algorithm": best.name, "params": best.settings, "test_score": score, "trials": len(finished)}
    return {"test_score": None}


def auto_surprise(problem: Problem, seconds: float) -> dict:
    """On ratings mapped to 1-5, as our own runs of Surprise get them."""
    import pandas as pd
    import surprise
    from auto_surprise.engine import Engine

    fold = problem.test_fold
    ratings = np.interp(fold.train.values, fold.scale, LIBRARY_SCALE)
    rows = pd.DataFrame({"user": fold.train.users, "item": fold.train.items, "rating": ratings})
    data = surprise.Dataset.load_from_df(rows, surprise.Reader(rating_scale=LIBRARY_SCALE))
    with chdir(SCRATCH.name), redirect_stdout(None):  # it writes into the working folder, and prints a lot
        engine = Engine(verbose=False, random_state=np.random.default_rng(0))
        name, params, *_ = engine.train("test_rmse", data, max_evals=10_000, cpu_time_limit=int(seconds))
        model = engine.build_model(name, params).fit(data.build_full_trainset())
    pairs = zip(fold.test.users.tolist(), fold.test.items.tolist(), strict=True)
    predicted = np.interp([model.predict(*pair).est for pair in pairs], LIBRARY_SCALE, fold.scale)
    return {"algorithm": name, "test_score": Estimates(fold, predicted, 0).rmse()}


def main() -> None:
    parser = parser_for(__doc__, "tune_against_cold_start")
    parser.add_argument("--long-budget", type=float, default=600, help="seconds for the others")
    parser.add_argument("--sets", nargs="+", default=SETS, metavar="NAME:TASK")
    methods = ["tpe", "random", "auto-surprise"]
    parser.add_argument("--methods", nargs="*", default=methods, choices=methods)
    arguments = parser.parse_args()
    if "auto-surprise" in arguments.methods and find_spec("auto_surprise") is None:
        parser.error("Auto-Surprise is not installed; see --help, or leave it out with --methods")
    leads: dict[str, list[float]] = {method: [] for method in arguments.methods}
    lines = []
    for name, task in (entry.split(":") for entry in arguments.sets):
        dataset = load(corpus_file(arguments, name), {"task": task})
        problem = Problem(dataset, measure_for(dataset.task), Limits.of())
        ours = tuned(arguments, name, task, 0)
        cells = [name, problem.measure.name, ours["untuned_score"], f"{ours['test_score']} in {ours['seconds']} s"]
        for method in arguments.methods:
            if method == "auto-surprise" and task != "rating":
                cells.append("")
                continue
            search = (
                partial(auto_surprise, problem) if method == "auto-surprise" else partial(cold_search, problem, method)
            )
            key = f"{name} {task} {method} {arguments.long_budget:g} s"
            theirs = kept(arguments, key, partial(search, arguments.long_budget))["test_score"]
            if theirs is None or ours["test_score"] is None:
                cells.append("not scored" if theirs is None else f"{theirs:.4f}")
                continue
            lead = round(ours["test_score"] / theirs - 1, 4) * (1 if problem.measure.higher_is_better else -1)
            leads[method].append(lead)
            cells.append(f"{theirs:.4f} ({lead:+.2%})")
        lines.append(cells)
    others = [f"{method}, {arguments.long_budget:g} s (our lead)" for method in arguments.methods]
    header = ["set", "metric", "untuned", f"CaMeLS, {arguments.budget:g} s", *others]
    for cells in (header, ["---"] * len(header), *lines):
        print(f"| {' | '.join(map(str, cells))} |")
    print()
    for method, found in leads.items():
        print(f"CaMeLS matches or beats {method} on {sum(lead >= 0 for lead in found)} of {len(found)} sets.")


if __name__ == "__main__":
    main()
