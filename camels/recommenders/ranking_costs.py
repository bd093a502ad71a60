"""Peak bytes and rough seconds of the ranking algorithms, from the shape of the data.

The bytes are those that a fit and its top-N lists add to a process that has already loaded the library.
"""

from camels.data.interactions import Shape
from camels.recommenders.algorithm import Settings


def _members(shape: Shape) -> float:
    return shape.users + shape.items


def _rank(settings: Settings) -> int:
    return settings.get("n_components") or settings["embedding_size"]


def base_bytes(shape: Shape, settings: Settings) -> float:
    return 1e7 + 60 * shape.rows + 2000 * shape.users + 400 * shape.items


def item_neighbour_bytes(shape: Shape, settings: Settings) -> float:
    kept = min(shape.item_pairs, shape.items * min(shape.items, settings["top_k"]))
    return base_bytes(shape, settings) + 40 * kept


def user_neighbour_bytes(shape: Shape, settings: Settings) -> float:
    kept = min(shape.user_pairs, shape.users * min(shape.users, settings["top_k"]))
    return base_bytes(shape, settings) + 40 * kept


def ease_bytes(shape: Shape, settings: Settings) -> float:
    side = min(shape.users, shape.items)
    return base_bytes(shape, settings) + 4 * side**2 + 2000 * side


def factor_bytes(shape: Shape, settings: Settings) -> float:
    return base_bytes(shape, settings) + 12 * _rank(settings) * _members(shape)


def svd_bytes(shape: Shape, settings: Settings) -> float:
    return base_bytes(shape, settings) + 24 * (_rank(settings) + 10) * _members(shape)


def bpr_bytes(shape: Shape, settings: Settings) -> float:
    per_factor = 32 * _members(shape) + 64 * shape.rows / settings["batches"]
    return base_bytes(shape, settings) + 4e7 + 150 * shape.rows + _rank(settings) * per_factor


def counting_seconds(shape: Shape, settings: Settings) -> float:
    return 1e-3 + 2e-8 * shape.rows


def item_neighbour_seconds(shape: Shape, settings: Settings) -> float:
    return _neighbour_seconds(shape.items, shape.item_pairs, shape.rows)


def user_neighbour_seconds(shape: Shape, settings: Settings) -> float:
    return _neighbour_seconds(shape.users, shape.user_pairs, shape.rows)


def _neighbour_seconds(size: float, pairs: float, rows: float) -> float:
    return 3e-7 * rows + 3e-9 * pairs + 4e-8 * min(pairs, size**2) + 1e-9 * size**2


def ease_seconds(shape: Shape, settings: Settings) -> float:
    side = min(shape.users, shape.items)
    return side * (2e-11 * side**2 + 2e-8 * side + 3e-10 * shape.rows)


def slim_seconds(shape: Shape, settings: Settings) -> float:
    return settings["n_iter"] * shape.items * (9e-10 * shape.rows + 7e-9 * shape.items)


def ials_seconds(shape: Shape, settings: Settings) -> float:
    rank = _rank(settings)
    return settings["train_epochs"] * (4e-9 * rank * shape.rows + (1e-6 + 6e-10 * rank**2) * _members(shape))


def implicit_mf_seconds(shape: Shape, settings: Settings) -> float:
    rank = _rank(settings)
    return settings["epochs"] * rank**2 * (4e-10 * shape.rows + 4e-10 * rank * _members(shape))


def bpr_seconds(shape: Shape, settings: Settings) -> float:
    return settings["epochs"] * (1e-6 * shape.rows + 9e-9 * settings["batches"] * _rank(settings) * _members(shape))


def svd_seconds(shape: Shape, settings: Settings) -> float:
    rank = _rank(settings) + 10
    return rank * (8e-9 * shape.rows + 3e-9 * rank * _members(shape))


def nmf_seconds(shape: Shape, settings: Settings) -> float:
    rank = _rank(settings)
    return settings["max_iter"] * rank * (1e-9 * shape.rows + 1e-9 * rank * _members(shape))
