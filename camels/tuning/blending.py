"""Weights for a blend, by least squares, and how it does on users that it did not learn from."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from camels.models.blend import CORNERS
from camels.protocol.fold import Fold
from camels.records.table import COSTS
from camels.tuning.attempt import judge
from camels.tuning.ballots import Ballots
from camels.tuning.history import Candidate, gain
from camels.tuning.problem import Problem, Verdict

MOST_CONSIDERED = {"rating": 16, "ranking": 8}
TURNS = 4  # each quarter of the users is judged with weights from the other three
CORNER_SPREAD = 0.15  # how far a member's weights are expected to differ, as a share of all weight
SECONDS_PER_ANSWER = 2.5e-6


class Style(NamedTuple):
    signed: bool  # a negative weight takes out what other members have in common
    most_members: int
    worth_a_member: float  # times the fall in squared error that a useless member brings by chance


AVERAGE = Style(signed=False, most_members=4, worth_a_member=1)
STYLES = {"rating": (AVERAGE, Style(signed=True, most_members=8, worth_a_member=4)), "ranking": (AVERAGE,)}


class Mix(NamedTuple):
    members: list[Candidate]  # heaviest first
    weights: np.ndarray  # members by corners
    verdicts: list[Verdict]


def blending_seconds(leader: Candidate) -> float:
    answers = sum(verdict.answers.scores.size for verdict in leader.verdicts if verdict.answers is not None)
    return 0.3 + SECONDS_PER_ANSWER * answers


def blend_verdict(
    problem: Problem, ballots: Ballots, weights: Sequence[np.ndarray], parts: Sequence[Verdict]
) -> Verdict:
    """`parts` are the members' verdicts on the same fold; the blend costs what they cost together."""
    scores = judge(ballots.answers(weights), ballots.fold, problem.dataset.task, problem.metrics)
    return problem.verdict(scores, {name: sum(part.costs[name] for part in parts) for name in COSTS})


def ballots_of(fold: Fold, verdicts: Sequence[Verdict]) -> Ballots:
    return Ballots.of(fold, [verdict.answers for verdict in verdicts if verdict.answers is not None])


def best_mix(
    problem: Problem, candidates: Sequence[Candidate], folds: int, feasible: Callable[[list[Candidate]], bool]
) -> Mix | None:
    """In the style, and with flat weights or weights by corner, that does best on held-out users."""
    pool = [one for one in candidates if sum(verdict.answers is not None for verdict in one.verdicts[:folds]) == folds]
    base = problem.dataset.task.base
    pool = pool[: MOST_CONSIDERED[base]]
    if len(pool) < 2:
        return None
    ballots = [ballots_of(problem.validation_fold(f), [one.verdicts[f] for one in pool]) for f in range(folds)]
    by_turn = [[table.moments(table.users % TURNS == turn) for table in ballots] for turn in range(TURNS)]
    moments = np.array([sum(part for part, _ in parts) for parts in by_turn])
    counts = np.array([sum(count for _, count in parts) for parts in by_turn])

    @cache
    def allowed(places: frozenset[int]) -> bool:
        return feasible([pool[place] for place in places])

    def learn(turns: np.ndarray) -> list[np.ndarray]:
        known = moments[turns].sum(axis=0), counts[turns].sum()
        return [weights for style in STYLES[base] for weights in _weights(*known, style, allowed)]

    held_out = [learn(np.arange(TURNS) != turn) for turn in range(TURNS)]
    best = None
    for kind, weights in enumerate(learn(np.ones(TURNS, bool))):
        if ballots[0].ranks and weights.any():  # only their ratios matter
            weights = weights / weights.mean(axis=1).sum()
        weights = weights.round(4)
        places = [place for place in np.argsort(-weights.sum(axis=1), kind="stable") if weights[place].any()]
        if len(places) < 2:
            continue
        members, tables = [pool[place] for place in places], [kinds[kind] for kinds in held_out]
        verdicts = [
            blend_verdict(problem, ballots[fold], tables, [one.verdicts[fold] for one in members])
            for fold in range(folds)
        ]
        if best is None or gain(verdicts, best.verdicts) > 0:
            best = Mix(members, weights[places], verdicts)
    return best


def _weights(
    moments: np.ndarray, count: int, style: Style, allowed: Callable[[frozenset[int]], bool]
) -> tuple[np.ndarray, np.ndarray]:
    """Flat, and by corner. Members join one at a time, while each lowers the error by more than chance would."""
    size = len(moments) // CORNERS
    products, targets, total = moments[:-1, :-1], moments[:-1, -1], moments[-1, -1]
    flat_products = products.reshape(size, CORNERS, size, CORNERS).sum(axis=(1, 3))
    flat_targets = targets.reshape(size, CORNERS).sum(axis=1)
    flat, by_corner = np.zeros((2, size, CORNERS))
    chosen: list[int] = []
    error = total
    while len(chosen) < style.most_members:
        fits = []
        for members in ([*chosen, new] for new in range(size) if new not in chosen):
            if allowed(frozenset(members)):
                weights = _solve(flat_products[np.ix_(members, members)], flat_targets[members], style)
                fits.append((total - weights @ flat_targets[members], members, weights))
        if not fits or error - min(fit[0] for fit in fits) <= style.worth_a_member * error / max(1, count):
            break
        error, chosen, weights = min(fits, key=lambda fit: fit[0])
        flat[chosen] = weights[:, None]
    if chosen := [member for member in chosen if flat[member, 0]]:
        terms = (CORNERS * np.array(chosen)[:, None] + np.arange(CORNERS)).ravel()
        stiffness = max(0, error) / count / (CORNER_SPREAD * abs(flat[:, 0]).sum()) ** 2
        penalty = stiffness * np.kron(np.eye(len(chosen)), np.eye(CORNERS) - 1 / CORNERS)
        by_corner[chosen] = _solve(products[np.ix_(terms, terms)] + penalty, targets[terms], style).reshape(-1, CORNERS)
    return flat, by_corner


def _solve(products: np.ndarray, targets: np.ndarray, style: Style) -> np.ndarray:
    from scipy.optimize import nnls

    products = products + (1e-8 * products.trace() + 1e-30) * np.eye(len(products))
    if style.signed:
        return np.linalg.solve(products, targets)
    root = np.linalg.cholesky(products)
    return nnls(root.T, np.linalg.solve(root, targets))[0]
