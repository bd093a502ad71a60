"""Refusing a release that is clearly worse than the last on the reproduced records."""

import json
import zlib
from typing import Any

import numpy as np

from camels.errors import InputError
from camels.records.table import NOT_RUN, ScoreTable
from camels.rounding import significant
from camels.selection.benchmark import HEADLINE
from camels.selection.examples import Examples
from camels.selection.families import family_means
from camels.selection.learners import Learner
from camels.selection.regret import failures_as_worst, regrets
from camels.selection.release import PICKS, Release

Picks = dict[str, dict[str, str]]  # protocol and metric -> data set -> the algorithm advised without its family
FOLDS = 10
# Clearly worse is all three: by this share of the last regret, by this much regret, and by this many standard errors.
SHARE, AMOUNT, ERRORS = 0.25, 0.0005, 2


def _contests(tables: list[ScoreTable]) -> dict[str, tuple[ScoreTable, Examples]]:
    found = {}
    for table in tables:
        for metric in (name for name in HEADLINE if name in table.metrics):
            having = table.take(~np.isnan(table.values(metric)).all(axis=1))
            found[f"{metric} under protocol {table.protocol.hash[:12]}"] = having, Examples.of(having, metric)
    return found


def held_out_picks(tables: list[ScoreTable], learner: Learner) -> Picks:
    """For the reproduced data sets. A family's fold depends on its name alone, so that releases are comparable."""
    from threadpoolctl import threadpool_limits

    picks: Picks = {}
    for key, (table, examples) in _contests(tables).items():
        folds = np.array([zlib.crc32(family.encode()) % FOLDS for family in table.families])
        reproduced = np.array([listing.reproduced for listing in table.datasets])
        for fold in np.unique(folds[reproduced]) if len(set(folds)) > 1 else ():
            tested = (folds == fold) & reproduced
            with threadpool_limits(1):
                predicted = learner.fit(examples.take(folds != fold))(examples.take(tested).features)
            merit = np.nan_to_num(predicted * (1 if examples.higher_is_better else -1), nan=-1e300)
            best = np.where(table.status[tested] != NOT_RUN, merit, -np.inf).argmax(axis=1)
            for row, column in zip(np.flatnonzero(tested), best, strict=True):
                picks.setdefault(key, {})[table.datasets[row].fingerprint[:16]] = table.algorithms[column]
    return picks


def picks_of(release: Release) -> Picks:
    try:
        return {key: dict(picks) for key, picks in json.loads((release.folder / PICKS).read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"the release file {release.folder / PICKS} is damaged: {error}") from None


def compare(tables: list[ScoreTable], last: Picks, new: Picks) -> dict[str, dict[str, Any]]:
    """Both releases' picks, judged by today's scores on the data sets that both were tested on."""
    verdicts = {}
    for key, (table, examples) in _contests(tables).items():
        names = [listing.fingerprint[:16] for listing in table.datasets]
        both = last.get(key, {}), new.get(key, {})
        rows = [row for row, name in enumerate(names) if all(picks.get(name) in table.algorithms for picks in both)]
        if not rows:
            continue
        regret = failures_as_worst(regrets(examples.scores, examples.higher_is_better))
        before, after = (
            family_means(
                regret[rows, [table.algorithms.index(picks[names[row]]) for row in rows]], table.families[rows]
            )
            for picks in both
        )
        rise = after - before
        allowed = max(SHARE * before.mean(), AMOUNT, ERRORS * rise.std() / np.sqrt(len(rise)))
        figures = {"last": significant(before.mean(), 4), "new": significant(after.mean(), 4)}
        verdicts[key] = figures | {"families": len(rise), "clearly_worse": bool(rise.mean() > allowed)}
    return verdicts
