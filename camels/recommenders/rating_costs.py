"""Peak bytes and rough seconds of the rating algorithms, from the shape of the data.

The bytes are those that a fit and its scoring add to a process that has already loaded the library.
"""

from collections.abc import Callable
from math import expm1

from camels.data.interactions import Shape
from camels.recommenders.algorithm import Settings

Estimate = Callable[[Shape, Settings], float]

WHOLE_CHAINS = 3  # more Gibbs chains are thinned, so that a model is no larger than this many


def _members(shape: Shape) -> float:
    return shape.users + shape.items


def _filled_cells(size: float, pairs: float) -> float:
    """Cells of a size x size table that get at least one of the pairs, if these fall evenly."""
    cells = max(1.0, size) ** 2
    return -cells * expm1(-pairs / cells)


def _neighbour_side(shape: Shape, settings: Settings) -> tuple[float, float]:
    return (shape.users, shape.user_pairs) if settings["user_based"] else (shape.items, shape.item_pairs)


def base_bytes(shape: Shape, settings: Settings) -> float:
    """Sized for a continuous scale, where Surprise's rating tuples cannot be shared."""
    return 5e6 + 190 * shape.rows + 500 * _members(shape)


def factor_bytes(rank: str, per_factor: float) -> Estimate:
    return lambda shape, settings: base_bytes(shape, settings) + per_factor * settings[rank] * _members(shape)


def dense_knn_bytes(shape: Shape, settings: Settings) -> float:
    return base_bytes(shape, settings) + 3e7 + 9 * _neighbour_side(shape, settings)[0] ** 2


def co_clustering_bytes(shape: Shape, settings: Settings) -> float:
    """With a second copy of the ratings, as whole numbers."""
    return base_bytes(shape, settings) + 120 * shape.rows


def slope_one_bytes(shape: Shape, settings: Settings) -> float:
    return co_clustering_bytes(shape, settings) + 18 * shape.items**2


def user_user_bytes(shape: Shape, settings: Settings) -> float:
    block = min(1.0, 2**24 / max(1.0, shape.users) ** 2)
    return base_bytes(shape, settings) + block * (
        4 * shape.users**2 + 28 * _filled_cells(shape.users, shape.user_pairs)
    )


def item_item_bytes(shape: Shape, settings: Settings) -> float:
    table = 4 * min(2**24, shape.items**2)
    return base_bytes(shape, settings) + table + 16 * _filled_cells(shape.items, shape.item_pairs)


def gibbs_bytes(shape: Shape, settings: Settings) -> float:
    chains = settings.get("chains", 1)
    per_number = (20 if settings["implicit"] else 12) + (8 * min(chains, WHOLE_CHAINS) if chains > 1 else 0)
    numbers = settings["samples"] * (settings["rank"] + 1) * _members(shape)
    return 1.5 * base_bytes(shape, settings) + per_number * numbers


def linear_seconds(per_row: float) -> Estimate:
    return lambda shape, settings: per_row * shape.rows + 2e-6 * _members(shape)


def epoch_seconds(epochs: str, rank: str, per_row: float, per_row_factor: float, per_factor: float = 0) -> Estimate:
    def seconds(shape: Shape, settings: Settings) -> float:
        factors = settings[rank] * (per_row_factor * shape.rows + per_factor * _members(shape))
        return 5e-7 * shape.rows + settings[epochs] * (per_row * shape.rows + factors)

    return seconds


def svd_plus_plus_seconds(shape: Shape, settings: Settings) -> float:
    steps = settings["n_epochs"] * settings["n_factors"] * (shape.item_pairs + 4 * shape.rows)
    return 5e-7 * shape.rows + 5e-9 * steps


def co_clustering_seconds(shape: Shape, settings: Settings) -> float:
    clusters = settings["n_cltr_u"] + settings["n_cltr_i"]
    return settings["n_epochs"] * (5.5e-8 * clusters * shape.rows + 5e-6 * _members(shape))


def slope_one_seconds(shape: Shape, settings: Settings) -> float:
    return 1e-6 * shape.rows + 2e-8 * shape.item_pairs + 2.4e-8 * shape.items**2


def dense_knn_seconds(shape: Shape, settings: Settings) -> float:
    size, pairs = _neighbour_side(shape, settings)
    return 1e-6 * shape.rows + (1.3e-8 if settings["similarity"] == "msd" else 2.3e-8) * pairs + 1.2e-8 * size**2


def item_item_seconds(shape: Shape, settings: Settings) -> float:
    return 0.1 + 5e-7 * shape.rows + 5e-9 * shape.item_pairs + 2e-10 * shape.items**2


def als_seconds(shape: Shape, settings: Settings) -> float:
    rank = settings["embedding_size"]
    per_row, per_solve = rank * (1e-8 + 8e-11 * rank), rank**2 * (5e-9 + 8e-11 * rank)
    return settings["epochs"] * (per_row * shape.rows + per_solve * _members(shape))


def truncated_svd_seconds(shape: Shape, settings: Settings) -> float:
    rank = settings["embedding_size"]
    return shape.rows * (5e-7 + 5e-9 * rank) + 3e-9 * rank**2 * _members(shape)


def gibbs_seconds(per_row: float) -> Estimate:
    def seconds(shape: Shape, settings: Settings) -> float:
        per_factor = (3e-8 * shape.rows + 1.7e-7 * _members(shape)) * (2.3 if settings["implicit"] else 1)
        sweeps = settings.get("chains", 1) * settings["samples"]
        return sweeps * (per_row * shape.rows + (settings["rank"] + 1) * per_factor)

    return seconds
