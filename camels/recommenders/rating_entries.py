"""The rating algorithms: the 16 of the 2022 paper, stronger ones, and variants of those that settings matter to."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from camels.recommenders import rating_costs as costs
from camels.recommenders.algorithm import Algorithm, Range, Settings

DISTRIBUTIONS = {"lenskit": "lenskit", "surprise": "scikit-surprise", "myfm": "myfm"}

NEIGHBOURS = Range(5, 200, log=True)
RANK = Range(2, 128, log=True)
DAMPING = Range(0.1, 50.0, log=True)
BIAS_DAMPING = {"reg_u": DAMPING, "reg_i": DAMPING}
DESCENT = {"n_epochs": Range(10, 80), "lr_all": Range(0.002, 0.02, log=True), "reg_all": Range(0.005, 0.4, log=True)}


def _entry(name: str, adapter: str, summary: str, **details: Any) -> Algorithm:
    fit, library = f"camels.recommenders.adapters.{adapter}", DISTRIBUTIONS[name.partition(".")[0]]
    details.setdefault("memory", costs.base_bytes)
    return Algorithm(name, ("rating",), fit, library=library, summary=summary, **details)


def _variant(entry: Algorithm, label: str, summary: str, **settings: Any) -> Algorithm:
    return replace(entry.variant(label, **settings), summary=summary)


def _lenskit(name: str, function: str, summary: str, **details: Any) -> Algorithm:
    # One worker takes them all, since importing LensKit costs more than most of its fits.
    return _entry(f"lenskit.{name}", f"lenskit_rating:{function}", summary, shares=lambda _: "lenskit", **details)


def _same_similarities(settings: Settings) -> Hashable:
    shaping = ("shrinkage", "reg_u", "reg_i") if settings["similarity"] == "pearson_baseline" else ()
    return settings["similarity"], settings["user_based"], *map(settings.get, shaping)


def _surprise_knn(name: str, function: str, summary: str, **space: Range) -> Algorithm:
    return _entry(
        f"surprise.{name}",
        f"surprise_knn:{function}",
        summary,
        settings={"k": 40, "user_based": True, "similarity": "msd"},
        space={"k": NEIGHBOURS, "user_based": (True, False), "similarity": ("msd", "pearson_baseline"), **space},
        memory=costs.dense_knn_bytes,
        seconds=costs.dense_knn_seconds,
        shares=_same_similarities,
    )


def _myfm(name: str, function: str, summary: str, seconds_per_row: float, **readout: bool) -> Algorithm:
    return _entry(
        f"myfm.{name}",
        f"myfm:{function}",
        summary,
        settings={"rank": 10, "samples": 100, "implicit": False, **readout},
        space={
            "rank": Range(2, 48, log=True),
            "samples": Range(40, 150, log=True),
            "chains": Range(1, 8, log=True, effort=True),
            "implicit": (False, True),
        },
        memory=costs.gibbs_bytes,
        seconds=costs.gibbs_seconds(seconds_per_row),
        shares=lambda settings: (function, *map(settings.get, ("rank", "samples", "implicit", "chains"))),
        shares_fit=True,
        # One chain does best small and long, but pooled chains large and short: a search would not get there by steps.
        first_try={"rank": 20, "samples": 60, "chains": 2},
    )


USER_USER = _lenskit(
    "UserUser",
    "user_user",
    "User kNN on the cosine of mean-centred ratings",
    settings={"max_nbrs": 20},
    space={"max_nbrs": NEIGHBOURS, "min_sim": Range(1e-6, 0.1, log=True)},
    memory=costs.user_user_bytes,
    seconds=costs.linear_seconds(5e-7),
)
ITEM_ITEM = _lenskit(
    "ItemItem",
    "item_item",
    "Item kNN on the cosine of mean-centred ratings",
    settings=USER_USER.settings,
    space=USER_USER.space,
    memory=costs.item_item_bytes,
    seconds=costs.item_item_seconds,
)
BIASED_MF = _lenskit(
    "BiasedMF",
    "biased_mf",
    "Biases and factors by alternating least squares",
    settings={"embedding_size": 50, "epochs": 10, "regularization": 0.1},
    space={"embedding_size": RANK, "regularization": Range(0.02, 1.0, log=True), "damping": DAMPING},
    memory=costs.factor_bytes("embedding_size", 12),
    seconds=costs.als_seconds,
)
BIASED_SVD = _lenskit(
    "BiasedSVD",
    "biased_svd",
    "Truncated SVD of what biases leave unexplained",
    settings={"embedding_size": 50},
    space={"embedding_size": RANK, "damping": DAMPING},
    memory=costs.factor_bytes("embedding_size", 32),
    seconds=costs.truncated_svd_seconds,
)
FUNK_SVD = _lenskit(
    "FunkSVD",
    "funk_svd",
    "Factors learned one at a time by gradient descent",
    settings={"embedding_size": 16, "epochs": 50},
    space={
        "embedding_size": Range(2, 64, log=True),
        "epochs": Range(20, 150),
        "learning_rate": Range(0.0005, 0.01, log=True),
        "regularization": Range(0.005, 0.3, log=True),
        "damping": DAMPING,
    },
    memory=costs.factor_bytes("embedding_size", 8),
    seconds=costs.epoch_seconds("epochs", "embedding_size", 0, 7e-9),
)
BIAS = _lenskit(
    "Bias",
    "bias",
    "The mean plus an item's and a user's offset",
    space={"damping": DAMPING},
    seconds=costs.linear_seconds(5e-7),
)
NORMAL_PREDICTOR = _entry(
    "surprise.NormalPredictor",
    "surprise:normal_predictor",
    "Random ratings with the mean and spread of the real ones",
    seconds=costs.linear_seconds(6e-7),
)
BASELINE_ONLY = _entry(
    "surprise.BaselineOnly",
    "surprise:baseline_only",
    "Damped user and item biases by alternating least squares",
    space=BIAS_DAMPING,
    seconds=costs.linear_seconds(1e-6),
)
KNN_BASIC = _surprise_knn("KNNBasic", "basic", "User kNN on plain ratings")
KNN_WITH_MEANS = _surprise_knn("KNNWithMeans", "with_means", "User kNN on ratings less each user's mean")
KNN_WITH_Z_SCORE = _surprise_knn("KNNWithZScore", "with_z_score", "User kNN on each user's standardised ratings")
KNN_BASELINE = _surprise_knn(
    "KNNBaseline",
    "baseline",
    "User kNN on what biases leave unexplained",
    shrinkage=Range(1.0, 1000.0, log=True),
    **BIAS_DAMPING,
)
SVD = _entry(
    "surprise.SVD",
    "surprise:svd",
    "Biases and factors by stochastic gradient descent",
    settings={"n_factors": 100, "n_epochs": 20},
    space={"n_factors": Range(2, 200, log=True), "init_std_dev": Range(0.005, 0.2, log=True), **DESCENT},
    memory=costs.factor_bytes("n_factors", 9),
    seconds=costs.epoch_seconds("n_epochs", "n_factors", 6e-8, 3e-9, 5e-9),
)
SVD_PLUS_PLUS = _entry(
    "surprise.SVDpp",
    "surprise:svd_plus_plus",
    "SVD that also learns from which items a user rated",
    settings={"n_factors": 20, "n_epochs": 20},
    space={"n_factors": Range(2, 50, log=True), **DESCENT},
    memory=costs.factor_bytes("n_factors", 32),
    seconds=costs.svd_plus_plus_seconds,
)
NMF = _entry(
    "surprise.NMF",
    "surprise:nmf",
    "Non-negative factors without biases",
    settings={"n_factors": 15, "n_epochs": 50},
    space={"n_factors": RANK, "reg_pu": Range(0.02, 0.5, log=True), "reg_qi": Range(0.02, 0.5, log=True)},
    memory=costs.factor_bytes("n_factors", 25),
    seconds=costs.epoch_seconds("n_epochs", "n_factors", 6e-8, 1.1e-8, 1.4e-7),
)
SLOPE_ONE = _entry(
    "surprise.SlopeOne",
    "surprise:slope_one",
    "A user's mean plus mean differences between items",
    memory=costs.slope_one_bytes,
    seconds=costs.slope_one_seconds,
)
CO_CLUSTERING = _entry(
    "surprise.CoClustering",
    "surprise:co_clustering",
    "Means of clusters of users and of items",
    settings={"n_cltr_u": 3, "n_cltr_i": 3, "n_epochs": 20},
    space={"n_cltr_u": Range(1, 10), "n_cltr_i": Range(1, 10)},
    memory=costs.co_clustering_bytes,
    seconds=costs.co_clustering_seconds,
)
BAYESIAN_MF = _myfm("BayesianMF", "bayesian_mf", "Biases and factors averaged over Gibbs samples", 0, snap=False)
ORDERED_PROBIT = _myfm(
    "OrderedProbit", "ordered_probit", "Bayesian MF over rating levels; the median, for MAE", 6e-7, median=True
)

PAPER = [
    *(USER_USER, ITEM_ITEM, BIASED_MF, BIASED_SVD, FUNK_SVD, BIAS),
    *(NORMAL_PREDICTOR, BASELINE_ONLY, KNN_BASIC, KNN_WITH_MEANS, KNN_WITH_Z_SCORE, KNN_BASELINE),
    *(SVD, NMF, SLOPE_ONE, CO_CLUSTERING),
]

_PEARSON = {"similarity": "pearson_baseline"}
_GENTLE_START = {"init_std_dev": 0.02, "n_epochs": 40, "lr_all": 0.01}
VARIANTS = [
    _variant(BIAS, "damped", "Biases shrunk towards the mean", damping=5.0),
    _variant(BASELINE_ONLY, "light", "Lightly damped biases", reg_u=2.0, reg_i=4.0),
    _variant(BIASED_MF, "regularised", "Rank-20 ALS with a larger penalty", embedding_size=20, regularization=0.2),
    _variant(BIASED_SVD, "rank-8", "Truncated SVD of rank 8 after biases", embedding_size=8),
    _variant(KNN_WITH_MEANS, "item", "Item kNN on ratings less each item's mean", user_based=False),
    _variant(KNN_BASIC, "item", "Item kNN on plain ratings", user_based=False),
    _variant(KNN_BASELINE, "item", "Item kNN on what biases leave unexplained", user_based=False),
    _variant(KNN_BASELINE, "item-pearson", "Item kNN on shrunk correlations", user_based=False, **_PEARSON),
    _variant(KNN_BASELINE, "user-pearson", "User kNN on shrunk correlations", **_PEARSON),
    _variant(
        SVD, "regularised", "SVD with a larger penalty, trained longer", n_factors=50, reg_all=0.1, **_GENTLE_START
    ),
    _variant(BAYESIAN_MF, "rank-4", "Bayesian MF of rank 4", rank=4),
    _variant(BAYESIAN_MF, "rank-32", "Bayesian MF of rank 32", rank=32),
    _variant(BAYESIAN_MF, "snapped", "Bayesian MF rounded to the scale's levels, for MAE", snap=True),
    _variant(BAYESIAN_MF, "implicit", "Bayesian MF that also learns from who rated what", implicit=True),
    _variant(BAYESIAN_MF, "implicit-snapped", "The implicit Bayesian MF, rounded, for MAE", implicit=True, snap=True),
    _variant(ORDERED_PROBIT, "mean", "Bayesian MF over rating levels; the mean, for RMSE", median=False),
    _variant(ORDERED_PROBIT, "implicit", "Ordered probit that also learns from who rated what", implicit=True),
    _variant(ORDERED_PROBIT, "implicit-mean", "The implicit ordered probit's mean", implicit=True, median=False),
]

ENTRIES: list[Algorithm] = [*PAPER, SVD_PLUS_PLUS, BAYESIAN_MF, ORDERED_PROBIT, *VARIANTS]
