"""Tiny top-N models in NumPy and SciPy. How they compare foretells how the real algorithms will."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from camels.data.arrays import mix
from camels.data.colours import Colours
from camels.data.interactions import Interactions
from camels.features.sample import probe_folds, sample_users
from camels.protocol.fold import Fold

MOST_ROWS = 300_000
MOST_ITEM_PAIRS = 3e7
MOST_CELLS = 5_000_000  # scores of each probe: test users x items, over all folds
MOST_ITEMS = 3_000  # the commonest; they take nearly all the hits
DENSE_ITEMS = 1_500
CUTOFF = 10
DISCOUNTS = 1 / np.log2(np.arange(2, CUTOFF + 2))


def ranking_probes(data: Interactions, colours: Colours) -> dict[str, float]:
    """The nDCG@10 of the probes' leading third, and each probe's as a share of that."""
    rows = int(min(MOST_ROWS, len(data) * MOST_ITEM_PAIRS / data.shape.item_pairs))
    sample = sample_users(data, colours, rows)
    width = min(sample.n_items, MOST_ITEMS)
    fold_cost = max(sample.n_users * width, min(width, DENSE_ITEMS) ** 3 / 800, 100 * len(sample))
    gains, facts = defaultdict(list), defaultdict(list)
    for fold in probe_folds(sample, int(MOST_CELLS / fold_cost)):
        exam = _Exam(fold, min(4000, MOST_CELLS // width))
        for name, scores in _scores(exam):
            gains[name].append(exam.gains(scores))
        facts["probe_cold_share"].append(np.mean(fold.train.item_counts[fold.test.items] == 0))
        facts["probe_head_share"].append(exam.train.nnz / len(fold.train))
    ndcg = {name: float(np.concatenate(parts).mean()) for name, parts in gains.items()}
    leading = np.mean(sorted(ndcg.values())[-len(ndcg) // 3 :]) + 1e-3
    return {
        "probe_ndcg": leading,
        "probe_hits": float(np.count_nonzero(np.concatenate(gains["walk"]))),
        "probe_sample_share": len(sample) / len(data),
        **{name: float(np.mean(values)) for name, values in facts.items()},
        **{f"probe_ndcg_{name}": score / leading for name, score in ndcg.items()},
    }


class _Exam:
    """Some test users of a fold, over its commonest items, which come first."""

    def __init__(self, fold: Fold, most_users: int) -> None:
        counts = fold.train.item_counts
        items = np.argsort(-counts, kind="stable")[: min(MOST_ITEMS, np.count_nonzero(counts))]
        self.users = np.flatnonzero(fold.test.user_counts)[:most_users]  # canonical order is a random one
        self.everything = fold.train.matrix()
        self.train = self.everything[:, items]
        self.history = self.train[self.users]
        self.seen = self.history.nonzero()
        self.truth = fold.test.matrix()[self.users][:, items].astype(bool).toarray()
        self.ideal = np.cumsum(DISCOUNTS)[np.minimum(fold.test.user_counts[self.users], CUTOFF) - 1]

    def gains(self, scores: np.ndarray) -> np.ndarray:
        """Each user's nDCG. Ties go to the commoner item."""
        seen = self.seen[1] < scores.shape[1]
        scores[self.seen[0][seen], self.seen[1][seen]] = -np.inf
        users, total = np.arange(len(scores)), np.zeros(len(scores))
        for discount in DISCOUNTS:  # ten scans are quicker than one partition
            best = scores.argmax(axis=1)
            total += discount * (self.truth[users, best] & (scores[users, best] > -np.inf))
            scores[users, best] = -np.inf
        return total / self.ideal


def _scores(exam: _Exam) -> Iterator[tuple[str, np.ndarray]]:
    train, history = exam.train, exam.history
    popularity = np.asarray(train.sum(axis=0)).ravel()
    activity = np.maximum(1, np.asarray(exam.everything.sum(axis=1)).ravel())
    yield "popularity", np.tile(popularity[:DENSE_ITEMS], (len(exam.users), 1))
    gram = (train.T @ train).toarray(order="C")
    root = np.sqrt(popularity)
    for name, shrinkage in (("cosine", 2), ("cosine_shrunk", 50)):
        yield name, history @ (gram / (np.outer(root, root) + shrinkage))
    walk = (history @ sparse.diags(popularity**-0.6)) @ (train.T @ (sparse.diags(activity**-0.6) @ train)).toarray(
        order="C"
    )
    yield "walk_held_back", walk * popularity**-0.5
    yield "walk_mild", walk * popularity**-0.25
    yield "walk", walk
    yield from _user_neighbours(exam, activity)
    dense = slice(DENSE_ITEMS)
    yield from _linear_models(history[:, dense], gram[dense, dense], popularity[dense])
    yield from _factor_models(history, train, gram, root)


def _user_neighbours(exam: _Exam, activity: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Powers of the cosine stand in for a number of neighbours."""
    everything = exam.everything
    users = max(50, min(everything.shape[0], int(1e7 / len(exam.users))))
    overlap = everything[exam.users] @ (sparse.diags(activity[:users] ** -0.5) @ everything[:users]).T
    overlap = overlap.tocsr()
    overlap.data[overlap.indices == np.repeat(exam.users, np.diff(overlap.indptr))] = 0
    for name, power in (("users_wide", 2), ("users_narrow", 5)):
        weights = overlap.power(power)
        if weights.nnz > 0.05 * np.prod(weights.shape):
            yield name, np.ascontiguousarray((exam.train[:users].T @ weights.T.toarray(order="C")).T)
        else:
            yield name, (weights @ exam.train[:users]).toarray()


def _linear_models(
    history: sparse.csr_matrix, gram: np.ndarray, popularity: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    for name, penalties in (("ease_20", 20), ("ease_300", 300), ("ease_dropout", 50 + popularity / 2)):
        matrix = gram.copy()
        matrix[np.diag_indices(len(gram))] += penalties
        inverse = lapack.spotri(lapack.spotrf(matrix.T, overwrite_a=True)[0], overwrite_c=True)[0]
        diagonal = inverse.diagonal().copy()
        yield name, history @ ((inverse + inverse.T) / -diagonal)


def _factor_models(
    history: sparse.csr_matrix, train: sparse.csr_matrix, gram: np.ndarray, root: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Truncated SVD, plain and with popular items damped, which acts much like weighted ALS."""
    width = len(gram)
    for name, scale in (("svd", np.ones_like(root)), ("svd_damped", root**-0.5)):
        basis = (mix(np.arange(width * min(72, width))) / 2.0**64 - 0.5).astype(np.float32).reshape(width, -1)
        scaled = train @ sparse.diags(scale)
        for _ in range(3):
            basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
        projected = scaled @ basis
        basis = basis @ np.linalg.eigh(projected.T @ projected)[1][:, ::-1]
        profiles = history @ (basis * scale[:, None])
        for rank in (4, 16, 64):
            yield f"{name}_{rank}", profiles[:, :rank] @ (basis[:, :rank] / scale[:, None]).T
