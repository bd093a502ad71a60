"""One metric of a score table as a scenario of the Algorithm Selection Library."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from camels.files import write_text
from camels.protocol.metrics import METRICS
from camels.records.table import NOT_RUN, STATUSES, ScoreTable
from camels.selection.examples import family_folds
from camels.selection.regret import best_of

LONGEST_NAME = 15
FOLDS = 10
KEYS = {"instance_id": "STRING", "repetition": "NUMERIC"}
FEATURE_STATUSES = "{ok,timeout,memout,presolved,crash,unknown,other}"
README = """\
{scenario}: recommender algorithms on {count} data sets, from CaMeLS records (CC0).

An instance is a data set: its name, if it has one, and the start of its fingerprint. Data sets of one family share a
fold in cv.arff. ASlib allows no missing score, so a run that failed has the worst score on its data set, and so has
one that was never made, whose status is "other". Algorithm names are cut to 15 characters; description.txt gives
each one's full id as its configuration. Times and limits differ between donors and are not part of the scenario.

Protocol: {protocol}

Credit for the data sets:
{credits}
"""


def write_scenario(table: ScoreTable, metric: str, folder: Path) -> Path:
    table = table.take(~np.isnan(table.values(metric)).all(axis=1))
    scenario, measure = (
        f"CAMELS-{_plain(table.protocol.task)}-{_plain(metric)}-{table.protocol.hash[:8]}",
        _plain(metric),
    )
    folder, maximize, scores = folder / scenario, METRICS[metric].higher_is_better, table.values(metric)
    instances = [f"{_plain(row.name or 'unnamed')}_{row.fingerprint[:16]}" for row in table.datasets]
    names, features = _short_names(table.algorithms), table.feature_names
    filled = np.where(np.isnan(scores), best_of(scores, not maximize), scores)
    unscored = (table.status == NOT_RUN) | (np.isnan(scores) & (table.status == STATUSES.index("ok")))
    status = np.where(unscored, "other", np.array(STATUSES)[table.status])
    runs = [
        (instance, 1, name, f"{filled[row, column]:.6g}", status[row, column])
        for row, instance in enumerate(instances)
        for column, name in enumerate(names)
    ]
    values = [["?" if np.isnan(value) else f"{value:.15g}" for value in row] for row in table.features]
    folds = 1 + np.argmax(family_folds(table.families, FOLDS), axis=0)

    def write(name: str, attributes: dict[str, str], rows: Iterable[Sequence[Any]]) -> None:
        head = [f"@ATTRIBUTE {attribute} {kind}" for attribute, kind in (KEYS | attributes).items()]
        lines = [f"@RELATION {name.upper()}_{scenario}", "", *head, "", "@DATA", *(",".join(map(str, r)) for r in rows)]
        write_text(folder / f"{name}.arff", "\n".join(lines) + "\n")

    write("algorithm_runs", {"algorithm": "STRING", measure: "NUMERIC", "runstatus": f"{{{','.join(STATUSES)}}}"}, runs)
    described = [(instance, 1, *row) for instance, row in zip(instances, values, strict=True)]
    write("feature_values", dict.fromkeys(features, "NUMERIC"), described)
    write("feature_runstatus", {"describe": FEATURE_STATUSES}, [(instance, 1, "ok") for instance in instances])
    write("cv", {"fold": "NUMERIC"}, [(instance, 1, fold) for instance, fold in zip(instances, folds, strict=True)])
    description = {
        "scenario_id": scenario,
        "performance_measures": [measure],
        "maximize": [maximize],
        "performance_type": ["solution_quality"],
        **{f"{part}_cutoff_{limit}": "?" for part in ("algorithm", "features") for limit in ("time", "memory")},
        "number_of_feature_steps": 1,
        "feature_steps": {"describe": {"provides": features}},
        "default_steps": ["describe"],
        "features_deterministic": features,
        "features_stochastic": None,
        "metainfo_algorithms": {name: {"configuration": full, "deterministic": True} for name, full in names.items()},
    }
    # JSON values are YAML too.
    write_text(
        folder / "description.txt", "".join(f"{key}: {json.dumps(value)}\n" for key, value in description.items())
    )
    credits = "\n".join(f"- {credit}" for credit in sorted({row.credit for row in table.datasets if row.credit}))
    protocol = json.dumps(table.protocol.to_json())
    write_text(
        folder / "readme.txt", README.format(scenario=scenario, count=len(table), protocol=protocol, credits=credits)
    )
    return folder


def _plain(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", text).strip("_.-") or "x"


def _short_names(algorithms: list[str]) -> dict[str, str]:
    """Short name -> id. The number keeps them apart."""
    return {
        f"a{number}_{_plain(name.partition('.')[2] or name)}"[:LONGEST_NAME]: name
        for number, name in enumerate(algorithms, 1)
    }
