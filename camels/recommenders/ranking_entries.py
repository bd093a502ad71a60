"""The ranking algorithms, and variants of those that settings matter to."""

from dataclasses import replace
from typing import Any

from camels.recommenders import ranking_costs as costs
from camels.recommenders.algorithm import Algorithm, Range

DISTRIBUTIONS = {"irspack": "irspack", "lenskit": "lenskit", "sklearn": "scikit-learn"}

NEIGHBOURS = Range(10, 1000, log=True)
SHRINKAGE = Range(0.1, 500.0, log=True)
RANK = Range(4, 256, log=True)
COSINE = {
    "top_k": NEIGHBOURS,
    "shrinkage": SHRINKAGE,
    "alpha": Range(0.0, 1.0),
    "feature_weighting": ("NONE", "TF_IDF", "BM_25"),
}
ITEM_NEIGHBOUR_COSTS = {"memory": costs.item_neighbour_bytes, "seconds": costs.item_neighbour_seconds}
COUNTING_COSTS = {"memory": costs.base_bytes, "seconds": costs.counting_seconds}


def _entry(name: str, adapter: str, summary: str, **details: Any) -> Algorithm:
    fit, library = f"camels.recommenders.adapters.{adapter}", DISTRIBUTIONS[name.partition(".")[0]]
    # One worker takes all of LensKit's, since importing it costs more than most of its fits.
    shares = (lambda _: "lenskit") if library == "lenskit" else None
    return Algorithm(name, ("ranking",), fit, shares=shares, library=library, summary=summary, **details)


def _variant(entry: Algorithm, label: str, summary: str, **settings: Any) -> Algorithm:
    return replace(entry.variant(label, **settings), summary=summary)


RANDOM = _entry("lenskit.Random", "lenskit_ranking:random", "Unseen items in random order", **COUNTING_COSTS)
TOP_POP = _entry("irspack.TopPop", "irspack:top_pop", "The items with the most users", **COUNTING_COSTS)
ITEM_KNN = _entry(
    "irspack.ItemKNN",
    "irspack:item_knn",
    "Item kNN on the shrunk cosine",
    settings={"top_k": 200, "shrinkage": 10.0, "alpha": 0.5, "feature_weighting": "NONE"},
    space=COSINE,
    **ITEM_NEIGHBOUR_COSTS,
)
JACCARD_KNN = _entry(
    "irspack.JaccardKNN",
    "irspack:jaccard_knn",
    "Item kNN on the shrunk overlap of sets of users",
    settings={"top_k": 200, "shrinkage": 20.0},
    space={"top_k": NEIGHBOURS, "shrinkage": SHRINKAGE},
    **ITEM_NEIGHBOUR_COSTS,
)
USER_KNN = _entry(
    "irspack.UserKNN",
    "irspack:user_knn",
    "User kNN on the shrunk cosine",
    settings={"top_k": 100, "shrinkage": 1.0, "alpha": 0.5, "feature_weighting": "NONE"},
    space=COSINE,
    memory=costs.user_neighbour_bytes,
    seconds=costs.user_neighbour_seconds,
)
P3_ALPHA = _entry(
    "irspack.P3alpha",
    "irspack:random_walk",
    "Where a three-step random walk from the user ends",
    settings={"top_k": 200, "alpha": 0.8},
    space={"top_k": NEIGHBOURS, "alpha": Range(0.0, 1.5)},
    **ITEM_NEIGHBOUR_COSTS,
)
RP3_BETA = _entry(
    "irspack.RP3beta",
    "irspack:random_walk",
    "The three-step random walk with popular items held back",
    settings={"top_k": 200, "alpha": 0.6, "beta": 0.3},
    space={**P3_ALPHA.space, "beta": Range(0.0, 0.8)},
    **ITEM_NEIGHBOUR_COSTS,
)
EASE = _entry(
    "irspack.EASE",
    "ease:fit",
    "Ridge regression of each item on all the others",
    settings={"reg": 100.0, "dropout_p": 0.0},
    space={"reg": Range(2.0, 5000.0, log=True), "dropout_p": Range(0.0, 0.7)},
    memory=costs.ease_bytes,
    seconds=costs.ease_seconds,
)
SLIM = _entry(
    "irspack.SLIM",
    "irspack:slim",
    "Sparse, positive regression of each item on the others",
    settings={"l1": 0.5, "l2": 50.0, "n_iter": 3, "tol": 0.01, "top_k": 200},
    space={"l1": Range(0.02, 5.0, log=True), "l2": Range(2.0, 2000.0, log=True), "n_iter": Range(3, 10)},
    memory=costs.item_neighbour_bytes,
    seconds=costs.slim_seconds,
)
IALS = _entry(
    "irspack.iALS",
    "irspack:ials",
    "Weighted factors of rank 64 by alternating least squares",
    # A penalty that grows with the root of a row's weight (`nu`) suits small and large data alike.
    settings={"n_components": 64, "alpha0": 0.1, "reg": 0.2, "nu": 0.5, "train_epochs": 8},
    space={"n_components": RANK, "alpha0": Range(0.005, 1.0, log=True), "reg": Range(0.02, 1.0, log=True)},
    memory=costs.factor_bytes,
    seconds=costs.ials_seconds,
)
IMPLICIT_MF = _entry(
    "lenskit.ImplicitMF",
    "lenskit_ranking:implicit_mf",
    "Confidence-weighted factors with one penalty for all",
    settings={"embedding_size": 32, "epochs": 6, "weight": 10.0, "regularization": 30.0},
    space={
        "embedding_size": Range(4, 128, log=True),
        "weight": Range(1.0, 100.0, log=True),
        "regularization": Range(1.0, 300.0, log=True),
    },
    memory=costs.factor_bytes,
    seconds=costs.implicit_mf_seconds,
)
BPR = _entry(
    "lenskit.BPR",
    "lenskit_ranking:bpr",
    "Factors trained to put seen items above sampled ones",
    settings={"embedding_size": 64, "epochs": 10, "batches": 16, "learning_rate": 0.03, "regularization": 1.0},
    space={
        "embedding_size": Range(8, 128, log=True),
        "epochs": Range(5, 40, log=True),
        "learning_rate": Range(0.005, 0.08, log=True),
        "regularization": Range(0.05, 3.0, log=True),
    },
    memory=costs.bpr_bytes,
    seconds=costs.bpr_seconds,
)
PURE_SVD = _entry(
    "irspack.PureSVD",
    "irspack:pure_svd",
    "Truncated SVD of rank 32",
    settings={"n_components": 32},
    space={"n_components": Range(1, 256, log=True)},
    memory=costs.svd_bytes,
    seconds=costs.svd_seconds,
)
NMF = _entry(
    "sklearn.NMF",
    "sklearn:nmf",
    "Non-negative factors of rank 32",
    settings={"n_components": 32, "init": "random", "max_iter": 30},
    space={"n_components": Range(2, 128, log=True), "init": ("random", "nndsvda")},
    memory=costs.factor_bytes,
    seconds=costs.nmf_seconds,
)

VARIANTS = [
    _variant(ITEM_KNN, "narrow", "Item kNN with 20 neighbours", top_k=20),
    _variant(ITEM_KNN, "shrunk", "Item kNN that trusts only large overlaps", shrinkage=100.0),
    _variant(ITEM_KNN, "asymmetric", "Item kNN on the asymmetric cosine", alpha=0.7, shrinkage=2.0),
    _variant(ITEM_KNN, "bm25", "Item kNN with BM25 weights", feature_weighting="BM_25", shrinkage=100.0),
    _variant(ITEM_KNN, "tf-idf", "Item kNN with TF-IDF weights", feature_weighting="TF_IDF", shrinkage=100.0),
    _variant(USER_KNN, "narrow", "User kNN with 30 neighbours", top_k=30),
    _variant(USER_KNN, "wide", "User kNN with 400 neighbours", top_k=400),
    _variant(USER_KNN, "asymmetric", "User kNN on the asymmetric cosine", alpha=0.2),
    _variant(USER_KNN, "bm25", "User kNN with BM25 weights", feature_weighting="BM_25"),
    _variant(RP3_BETA, "mild", "RP3beta that holds popular items back less", alpha=0.3, beta=0.15),
    _variant(RP3_BETA, "strong", "RP3beta that holds popular items back more", top_k=100, beta=0.5),
    _variant(EASE, "20", "EASE with a penalty of 20", reg=20.0),
    _variant(EASE, "300", "EASE with a penalty of 300", reg=300.0),
    _variant(EASE, "1000", "EASE with a penalty of 1000", reg=1000.0),
    _variant(EASE, "dropout", "EASE whose penalty grows with popularity (EDLAE)", reg=30.0, dropout_p=0.33),
    _variant(EASE, "dropout-200", "EDLAE with a penalty of 200", reg=200.0, dropout_p=0.33),
    _variant(SLIM, "light", "SLIM with a small ridge penalty", l2=10.0),
    _variant(SLIM, "heavy", "SLIM with a large ridge penalty", l1=0.1, l2=300.0),
    _variant(IALS, "rank-4", "iALS of rank 4", n_components=4, alpha0=0.3, reg=0.1),
    _variant(IALS, "rank-16", "iALS of rank 16", n_components=16, alpha0=0.2, reg=0.1),
    _variant(IALS, "regularised", "iALS with a larger penalty, for dense data", alpha0=0.2, reg=0.4),
    _variant(
        IALS, "rank-128", "iALS of rank 128, for sparse data", n_components=128, alpha0=0.02, reg=0.3, train_epochs=6
    ),
    _variant(IALS, "rank-256", "iALS of rank 256", n_components=256, alpha0=0.05, reg=0.25, train_epochs=5),
    _variant(PURE_SVD, "rank-2", "Truncated SVD of rank 2", n_components=2),
    _variant(PURE_SVD, "rank-8", "Truncated SVD of rank 8", n_components=8),
    _variant(PURE_SVD, "rank-128", "Truncated SVD of rank 128", n_components=128),
]

ENTRIES: list[Algorithm] = [
    *(RANDOM, TOP_POP, ITEM_KNN, JACCARD_KNN, USER_KNN, P3_ALPHA, RP3_BETA, EASE, SLIM),
    *(IALS, IMPLICIT_MF, BPR, PURE_SVD, NMF, *VARIANTS),
]
