"""Tiny top-N models in NumPy and SciPy. How they compare foretells how the real algorithms will."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from camels.data.arrays import mix
from camels.data.colours import Colours
from camels.data.interactions import Interactions, Shape
from camels.features.exam import Exam
from camels.features.sample import probe_folds, sample_users

MOST_ROWS = 300_000
MOST_ITEM_PAIRS = 3e7
EFFORT = 1.8e8  # multiplications for one probe's scores, over all folds
HEAD_ITEMS = 1_800  # dense models see only the commonest items
NEIGHBOURS = 200
SUPPORT = 40

Scores = Iterator[tuple[str, np.ndarray]]


def ranking_probes(data: Interactions, colours: Colours) -> dict[str, float]:
    """The nDCG of the probes' leading third, and each probe's as a share of that."""
    sample = sample_users(data, colours, int(min(MOST_ROWS, len(data) * MOST_ITEM_PAIRS / data.shape.item_pairs)))
    width = min(sample.n_items, HEAD_ITEMS)
    scoring = width * (len(sample) + 12 * sample.n_users)
    folds = int(EFFORT / max(scoring, width**3 / 60, 1000 * len(sample), _user_effort(sample.shape)))
    gains, facts = defaultdict(list), defaultdict(list)
    with ThreadPoolExecutor(2) as threads:
        for fold in probe_folds(sample, folds):
            exam = Exam(fold, HEAD_ITEMS, max(100, int(sample.n_users * min(1, EFFORT / scoring))))
            for graded in threads.map(
                exam.grade, (_linear(exam), _user_neighbours(exam), _item_neighbours(exam), _factors(exam))
            ):
                for name, values in graded.items():
                    gains[name].append(values)
            facts["probe_cold_share"].append(np.mean(fold.train.item_counts[fold.test.items] == 0))
            facts["probe_head_share"].append(exam.train.nnz / len(fold.train))
    ndcg = {name: float(np.concatenate(parts).mean()) for name, parts in gains.items()}
    leading = np.mean(sorted(ndcg.values())[-len(ndcg) // 3 :]) + 1e-3
    return {
        "probe_ndcg": leading,
        "probe_hits": 1 + sum(float(part.sum()) for part in gains["walk"]),
        "probe_sample_share": len(sample) / len(data),
        **{name: float(np.mean(values)) for name, values in facts.items()},
        **{f"probe_ndcg_{name}": score / leading for name, score in ndcg.items()},
    }


def _linear(exam: Exam) -> Scores:
    """EASE, and the same without its zero diagonal, which acts like ALS of high rank."""
    for name, penalties in (("20", 20), ("150", 150), ("dropout", 200 + exam.popularity / 2)):
        matrix = exam.gram.copy()
        matrix[np.diag_indices(len(matrix))] += penalties
        inverse = lapack.spotri(lapack.spotrf(matrix.T, overwrite_a=True)[0], overwrite_c=True)[0]
        diagonal = inverse.diagonal().copy()
        inverse = np.add(inverse, inverse.T, order="C")
        scores = exam.history @ inverse
        scores /= -diagonal
        if name == "20":
            yield "ridge", scores * diagonal
        yield f"ease_{name}", scores
        if name != "dropout":
            yield f"slim_{name}", exam.history @ _refitted(exam.gram, inverse, float(penalties) / 2.5)


def _refitted(gram: np.ndarray, inverse: np.ndarray, penalty: float) -> np.ndarray:
    """Like SLIM: each item is regressed again, on just the items to which EASE gave the most weight."""
    items, size = np.arange(len(gram))[:, None], min(SUPPORT, len(gram) - 1)
    weights = np.zeros_like(gram)
    if size:
        support = np.argpartition(inverse, size - 1, axis=1)[:, :size]
        systems = gram.take(support[:, :, None] * len(gram) + support[:, None, :])
        systems += np.float32(penalty) * np.eye(size, dtype=np.float32)
        solved = np.linalg.solve(systems, (gram[items, support] - 0.5)[:, :, None])
        weights[support, items] = np.maximum(solved[:, :, 0], 0)
    return weights


def _strongest(weights: np.ndarray) -> np.ndarray:
    """Keep each row's nearest neighbours."""
    if len(weights) > NEIGHBOURS:
        weights *= weights >= np.partition(weights, -NEIGHBOURS, axis=1)[:, [-NEIGHBOURS]]
    return weights


def _item_neighbours(exam: Exam) -> Scores:
    popularity, root = exam.popularity, np.sqrt(exam.popularity)
    yield "popularity", np.tile(popularity, (len(exam.users), 1))
    for name, shrinkage in (("cosine", 2), ("cosine_shrunk", 100)):
        yield name, exam.history @ np.ascontiguousarray(_strongest(exam.gram / (np.outer(root, root) + shrinkage)).T)
    steps = (exam.train.T @ (sparse.diags(exam.activity**-0.6) @ exam.train)).toarray(order="C")
    walk = exam.history @ _strongest(steps * np.outer(popularity**-0.6, popularity**-0.3))
    yield "walk_popular", walk * popularity**0.25
    yield "walk_rare", walk * popularity**-0.2
    yield "walk", walk


def _factors(exam: Exam) -> Scores:
    """Truncated SVD, plain and with popular items damped, which acts like weighted ALS."""
    width = len(exam.gram)
    for name, power, ranks in (("svd", 0, (4, 32)), ("svd_damped", -0.25, (4, 16, 64))):
        scale = exam.popularity[:, None] ** power
        gram = exam.gram * scale * scale.T
        basis = (
            (mix(np.arange(width * min(ranks[-1] + 8, width))) / 2.0**64 - 0.5).astype(np.float32).reshape(width, -1)
        )
        for _ in range(2):
            basis = np.linalg.qr(gram @ (gram @ basis / gram.max()))[0]
        basis = basis @ np.linalg.eigh(basis.T @ gram @ basis)[1][:, ::-1]
        profiles = exam.history @ (basis * scale)
        for rank in ranks:
            yield f"{name}_{rank}", profiles[:, :rank] @ (basis[:, :rank] / scale).T


def _user_effort(shape: Shape) -> float:
    return min(shape.user_pairs, shape.users**2) * (30 + shape.rows / shape.users)


def _user_neighbours(exam: Exam) -> Scores:
    """Neighbours are found through all items. Powers of the cosine stand in for a number of neighbours."""
    everyone = exam.everything.shape[0]
    count = max(50, int(everyone * min(1, EFFORT / (_user_effort(exam.shape) * len(exam.users) / everyone))))
    others = exam.everything[:count]
    overlap = exam.everything[exam.users] @ (sparse.diags(exam.activity[:count] ** -0.5) @ others).T.tocsr()
    overlap.data[overlap.indices == np.repeat(exam.users, np.diff(overlap.indptr))] = 0
    for name, power in (("users_wide", 2), ("users_narrow", 5)):
        weights = sparse.csr_matrix((overlap.data**power, overlap.indices, overlap.indptr), overlap.shape)
        if weights.nnz > 0.05 * np.prod(weights.shape):
            yield name, np.ascontiguousarray((exam.train[:count].T @ weights.T.toarray(order="C")).T)
        else:
            yield name, (weights @ exam.train[:count]).toarray()
