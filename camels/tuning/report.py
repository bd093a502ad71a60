"""A tuning result as one HTML page that loads nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

from camels.models.blend import BLEND
from camels.recommenders.algorithm import Algorithm, Range
from camels.tuning.charts import Axis, bars, scatter
from camels.tuning.samplers import Space, quiet_optuna, searched, study_of

Trial = dict[str, Any]
FEWEST_TRIALS = 5  # to say which settings matter
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2430; background: white; max-width: 66rem; margin: 2rem auto;
  padding: 0 1rem }
table { border-collapse: collapse } td, th { padding: .25rem .7rem; border-bottom: 1px solid #dde; text-align: left }
figure { display: inline-block; vertical-align: top; width: 21rem; max-width: 100%; margin: .5rem .5rem .5rem 0 }
figure.wide { width: 36rem } figcaption { color: #556 } text { font: 12px system-ui, sans-serif; fill: #334 }
.grid { stroke: #e3e6ec } .best { stroke: #d1571f; stroke-width: 2; fill: none } circle { stroke: #567; opacity: .85 }
"""


def settings_text(params: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())


def family_bests(result: Mapping[str, Any]) -> dict[str, list[Trial]]:
    """Each algorithm's scored trials, best first, and the algorithms in the order of their best."""
    sign = -1 if result["higher_is_better"] else 1
    families: dict[str, list[Trial]] = {}
    scored = [trial for trial in result["trials"] if "score" in trial]
    for trial in sorted(
        scored, key=lambda trial: (-min(trial["folds"], result["validation_folds"]), sign * trial["score"])
    ):
        families.setdefault(trial["algorithm"].partition(":")[0], []).append(trial)
    return families


def render(result: Mapping[str, Any], algorithms: Sequence[Algorithm]) -> str:
    metric, families = result["metric"], family_bests(result)
    members = result["params"].get("members") if result["algorithm"] == BLEND else None
    outcome = [
        ["Tuned", result["algorithm"], result["validation_score"], result["test_score"]],
        ["Untuned", result["untuned_algorithm"], result["untuned_validation_score"], result["untuned_score"]],
    ]
    leaders = [
        [name, best["score"], best["folds"], len(rest) + 1, best["fit_seconds"], settings_text(best["params"])]
        for name, (best, *rest) in families.items()
    ]
    direction = "higher" if result["higher_is_better"] else "lower"
    parts = [
        f"<h1>Tuning for {escape(metric)}</h1>",
        f"<p>{result['rows']:,} rows, {result['users']:,} users, {result['items']:,} items; "
        f"{len(result['trials'])} trials; {direction} is better. All charts show validation scores.</p>",
        _table(["", "algorithm", "validation", "test"], outcome),
        f"<p>{escape(settings_text(result['params']))}</p>" if members is None else _members(members),
        "<h2>Best score over time</h2>",
        _figure(
            _progress(result), "The line joins the best trials that ran on every fold. The worst are left out.", "wide"
        ),
        "<h2>Each algorithm's best</h2>",
        _table(["algorithm", metric, "folds", "trials", "fit seconds", "settings"], leaders),
        "<h2>Hyperparameter importance and sensitivity</h2>",
        f"<p>Importance (PED-ANOVA) needs {FEWEST_TRIALS} trials of an algorithm, and sensitivity needs two.</p>",
    ]
    spaces = {algorithm.base_name: searched(algorithm.space) for algorithm in algorithms}
    for name, trials in families.items():
        if figures := list(_settings_figures(trials, spaces[name], metric, result["higher_is_better"])):
            parts += [f"<h3>{escape(name)}</h3>", *figures]
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>CaMeLS tuning</title>'
    body = "\n".join(parts)
    return f'<!doctype html>\n<html lang="en"><head>{head}<style>{STYLE}</style></head><body>\n{body}\n</body></html>\n'


def _table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        texts = ("not scored" if cell is None else escape(str(cell)) for cell in cells)
        return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"

    return f"<table>{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"


def _members(members: list[dict[str, Any]]) -> str:
    corners = [f"{user} user, {item} item" for user in ("new", "known") for item in ("new", "known")]
    rows = [[member["algorithm"], *member["weights"], settings_text(member["params"])] for member in members]
    return "<h2>The blend's weights</h2>" + _table(["member", *corners, "settings"], rows)


def _figure(chart: str, caption: str, kind: str = "") -> str:
    return f'<figure class="{kind}">{chart}<figcaption>{escape(caption)}</figcaption></figure>'


def _tips(trials: Sequence[Trial]) -> list[str]:
    return [f"{trial['algorithm']} ({settings_text(trial['params'])}): {trial['score']}" for trial in trials]


def _progress(result: Mapping[str, Any]) -> str:
    sign = 1 if result["higher_is_better"] else -1
    trials = sorted((trial for trial in result["trials"] if "score" in trial), key=lambda trial: trial["at_seconds"])
    floor, record = np.quantile([sign * trial["score"] for trial in trials], 0.2), -np.inf
    shown: list[Trial] = []
    steps = []
    for trial in trials:
        if leads := trial["folds"] >= result["validation_folds"] and sign * trial["score"] > record:
            record = sign * trial["score"]
            steps.append(len(shown))
        if leads or sign * trial["score"] >= floor:
            shown.append(trial)
    seconds, scores = ([trial[name] for trial in shown] for name in ("at_seconds", "score"))
    return scatter(Axis("seconds", seconds), Axis(result["metric"], scores), _tips(shown), steps=steps)


def _settings_figures(trials: list[Trial], space: Space, metric: str, higher_is_better: bool) -> Iterator[str]:
    space = {name: values for name, values in space.items() if len({repr(t["params"].get(name)) for t in trials}) > 1}
    trials = [trial for trial in trials if trial["params"].keys() >= space.keys()]
    if not space or len(trials) < 2:
        return
    scores, tips = [trial["score"] for trial in trials], _tips(trials)
    utilities = np.array(scores) * (1 if higher_is_better else -1)
    axes = {
        name: Axis(name, [trial["params"][name] for trial in trials], isinstance(values, Range) and values.log)
        for name, values in space.items()
    }
    names = list(space)
    if len(trials) >= FEWEST_TRIALS and len(space) > 1:
        shares = _importance(space, trials, utilities)
        names = list(shares)
        yield _figure(bars("Importance", shares), "Importance: how much each setting marks out the better trials")
    ranges = [name for name in names if isinstance(space[name], Range)]
    for other in ranges[1:3]:
        shades = (utilities.argsort().argsort() / (len(trials) - 1)).tolist()
        yield _figure(
            scatter(axes[ranges[0]], axes[other], tips, shades), f"{ranges[0]} against {other}; darker is better"
        )
    for name in names:
        yield _figure(scatter(axes[name], Axis(metric, scores), tips), f"Sensitivity to {name}")


def _importance(space: Space, trials: list[Trial], utilities: np.ndarray) -> dict[str, float]:
    from optuna.importance import PedAnovaImportanceEvaluator, get_param_importances

    with quiet_optuna():
        study = study_of(space, [(trial["params"], float(u)) for trial, u in zip(trials, utilities, strict=True)])
        return get_param_importances(study, evaluator=PedAnovaImportanceEvaluator(target_quantile=0.3))
