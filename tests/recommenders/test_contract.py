"""What every entry of the registry must do."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from camels.data.interactions import Shape
from camels.protocol.dataset import load
from camels.protocol.fold import Fold
from camels.protocol.splits import make_fold
from camels.protocol.tasks import TASKS
from camels.recommenders.fitting import fit
from camels.recommenders.portfolio import ALGORITHMS, PAPER, choose
from tests import synthetic

EVERY = pytest.mark.parametrize("algorithm", ALGORITHMS.built_in(), ids=lambda algorithm: algorithm.name)
RATING = pytest.mark.parametrize("name", [*PAPER, "surprise.SVDpp", "myfm.BayesianMF", "myfm.OrderedProbit:mean"])
GUESSING = ("surprise.NormalPredictor", "lenskit.Random")


@cache
def fold_of(task):
    frame = synthetic.ratings(users=150, per_user=16)
    frame.loc[frame["user"] == 0, "rating"] = 3  # a user with no variance, whose ratings may all be 0
    frame.loc[frame.index % 97 == 0, "item"] += 1000 + frame.index[frame.index % 97 == 0]  # items with one row
    dataset = load(frame if task == "rating" else frame[["user", "item"]], {})
    return make_fold(dataset.ordered.data, dataset.protocol, 0)


def judged(algorithm, fold):
    task = TASKS[algorithm.tasks[0]]
    model = fit(algorithm, fold.train, task.base)
    return model, task.judge(model, fold)


@EVERY
def test_it_learns_repeats_itself_and_covers_every_pair(algorithm):
    task = algorithm.tasks[0]
    fold = fold_of(task)
    (model, outcome), (again, _) = judged(algorithm, fold), judged(algorithm, fold)
    scores, fell_back = model.estimate(fold.test.users, fold.test.items)
    assert np.isfinite(scores).all()
    assert scores.tolist() == again.estimate(fold.test.users, fold.test.items)[0].tolist()
    cold = fold.train.item_counts[fold.test.items] == 0
    assert cold.any()
    assert fell_back[cold].all()
    users = np.arange(fold.train.n_users)
    items = model.top(users, 10)[0]
    assert not fold.train.matrix()[users[:, None], items].nnz
    if algorithm.name not in GUESSING:
        guessed = judged(ALGORITHMS[GUESSING[task == "ranking"]], fold)[1]
        assert outcome.rmse() < 0.85 * guessed.rmse() if task == "rating" else outcome.ndcg(10) > guessed.ndcg(10)


@EVERY
def test_it_is_described_and_its_costs_grow(algorithm):
    assert json.loads(json.dumps(algorithm.settings)) == algorithm.settings
    assert algorithm.library
    assert algorithm.summary
    small, large = Shape(1e4, 500, 400, 3e5, 4e5), Shape(1e6, 5e4, 4e4, 3e7, 4e8)
    for estimate in (algorithm.memory, algorithm.seconds):
        assert 0 < estimate(small, algorithm.settings) < estimate(large, algorithm.settings)


@RATING
@pytest.mark.parametrize(("times", "plus"), [(5, -15), (0.2, -0.1)], ids=["-10 to 10", "0.1 to 0.9"])
def test_the_scale_makes_no_difference(name, times, plus):
    fold = fold_of("rating")
    train, test = (replace(part, values=part.values * times + plus) for part in (fold.train, fold.test))
    plain, scaled = (judged(ALGORITHMS[name], each)[1] for each in (fold, Fold(train, test, train.scale)))
    assert scaled.nrmse() == pytest.approx(plain.nrmse(), rel=0.01)


def test_default_portfolios_are_small_and_hold_the_quick_and_the_papers():
    for task in TASKS.built_in():
        default, quick = ({algorithm.name for algorithm in choose(task, name)} for name in ("default", "quick"))
        assert quick < default
        assert len(default & {algorithm.name for algorithm in ALGORITHMS.built_in()}) <= 30
    assert len(PAPER) == 16
    assert {algorithm.name for algorithm in choose(TASKS["rating"])} > set(PAPER)
