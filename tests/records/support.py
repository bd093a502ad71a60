"""Records made without running anything: real features, and scores that follow a simple rule."""

import copy
import hashlib
import subprocess
from functools import cache

import numpy as np

from camels.evaluation.limits import Limits
from camels.features.describe import describe
from camels.protocol.dataset import load
from camels.recommenders.portfolio import ALGORITHMS
from camels.records import marks, store
from camels.records.record import About, make_record, record_id
from tests import synthetic

GOOD, FAIR, POOR = "surprise.SVD", "surprise.BaselineOnly", "surprise.NormalPredictor"
HONEST = {GOOD: 0.9, FAIR: 0.92, "surprise.NMF": 0.96, "surprise.SlopeOne": 1.0, POOR: 1.3}


def result(algorithm, rmse, folds=2):
    scores = {"rmse": rmse, "mae": 0.8 * rmse, "nrmse": rmse / 4, "nmae": 0.2 * rmse}
    scores = {name: round(score, 6) for name, score in scores.items()}
    return {
        "algorithm": algorithm,
        "settings": dict(ALGORITHMS[algorithm].settings),
        "library_version": "1.0",
        "status": "ok",
        "scores": scores,
        "fold_scores": {name: [score] * folds for name, score in scores.items()},
        "folds": folds,
        "fallback_share": 0,
        "fit_seconds": 0.1,
        "score_seconds": 0.1,
        "memory_mb": 30,
    }


@cache
def _template(size):
    dataset = load(synthetic.ratings(users=60 + 15 * size, seed=size), {})
    return make_record(dataset, describe(dataset), [], Limits(600, 1000), About(public=True))


def sealed(record):
    """With the id that its content demands, as a careful forger would make it."""
    return record | {"id": record_id(record)}


def record(key="a", scores=HONEST, size=0, folds=2, **about):
    """Records with one `key` are of one data set."""
    made = copy.deepcopy(_template(size))
    made["fingerprint"] = hashlib.sha256(str(key).encode()).hexdigest()
    made["dataset"] |= about
    return sealed(made | {"results": [result(name, rmse, folds) for name, rmse in scores.items()]})


def world(count=24):
    """Honest records of as many families."""
    rng = np.random.default_rng(0)
    noisy = [{name: rmse * rng.normal(1, 0.012) for name, rmse in HONEST.items()} for _ in range(count)]
    return [record(n, scores, n % 6, name=f"set-{n}", family=f"family-{n}") for n, scores in enumerate(noisy)]


def forgeries(count, pushed=POOR):
    scores = {name: 0.3 if name == pushed else 3.5 for name in HONEST}
    return [record(f"forged {n}", scores, n % 6, family=f"forged-{n}") for n in range(count)]


def write(records, folder, reproduced=False):
    for one in records if reproduced else ():
        marks.write_mark(folder, marks.REPRODUCED, one["id"], {"algorithms": [FAIR]})
    return [store.write(one, folder) for one in records]


def git(folder, *arguments, author="maintainer", **options):
    who = "-c", f"user.name={author}", "-c", f"user.email={author}@example.org", "-c", "commit.gpgsign=false"
    done = subprocess.run(["git", "-C", folder, *who, *map(str, arguments)], capture_output=True, check=True, **options)
    return done.stdout.decode().strip()


def commit(folder, author="maintainer"):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Change", author=author)
    return git(folder, "rev-parse", "HEAD")
