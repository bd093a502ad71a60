"""Scorers as JSON and arrays. Only classes in the registry are ever made from a file."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from camels.errors import InputError
from camels.models.blend import RankingBlend, RatingBlend
from camels.recommenders.scorer import Factors, Scorer
from camels.recommenders.scorers.levels import Ordinal, Snapped
from camels.recommenders.scorers.neighbours import DenseNeighbours, SparseNeighbours
from camels.recommenders.scorers.normal_noise import NormalNoise
from camels.recommenders.scorers.products import ItemWeights, SparseProduct, UserWeights
from camels.recommenders.scorers.slope_one import SlopeOne
from camels.registry import Registry

NUMBER_KINDS = "biuf"


class ScorerClass(NamedTuple):
    kind: type[Scorer]

    @property
    def name(self) -> str:
        return self.kind.__name__


_BUILT_IN = (
    *(Factors, Ordinal, Snapped, DenseNeighbours, SparseNeighbours, NormalNoise, SlopeOne),
    *(ItemWeights, SparseProduct, UserWeights, RatingBlend, RankingBlend),
)
SCORERS: Registry[ScorerClass] = Registry("scorer", lambda: map(ScorerClass, _BUILT_IN))


def pack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """The JSON form of `value`. Its arrays are added to `arrays`."""
    if isinstance(value, Scorer):
        name = type(value).__name__
        if SCORERS.find(name) != ScorerClass(type(value)):
            raise InputError(f"the scorer {name} cannot be saved until camels.register({name}) makes it known")
        return {"scorer": name, "fields": {f.name: pack(getattr(value, f.name), arrays) for f in fields(value)}}
    if sparse.issparse(value):
        matrix = value.tocsr()
        return {
            "sparse": pack((matrix.data, matrix.indices, matrix.indptr), arrays),
            "shape": pack(matrix.shape, arrays),
        }
    if isinstance(value, np.ndarray) and value.dtype.kind in NUMBER_KINDS:
        key = next((key for key, stored in arrays.items() if stored is value), f"a{len(arrays)}")
        arrays[key] = value
        return {"array": key}
    if isinstance(value, tuple | list):
        return [pack(part, arrays) for part in value]
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, str | int | float | None):
        raise InputError(f"a scorer that holds a {type(value).__name__} cannot be saved; use arrays of numbers")
    return value


def unpack(value: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if isinstance(value, list):
        return tuple(unpack(part, arrays) for part in value)
    if not isinstance(value, dict):
        return value
    if "array" in value:
        if arrays[value["array"]].dtype.kind not in NUMBER_KINDS:
            raise ValueError("an array does not hold numbers")
        return arrays[value["array"]]
    if "sparse" in value:
        matrix = sparse.csr_matrix(unpack(value["sparse"], arrays), shape=tuple(value["shape"]))
        matrix.check_format()  # SciPy's loops trust the indices
        return matrix
    if (known := SCORERS.find(value["scorer"])) is None:
        raise InputError(f"it needs the scorer {value['scorer'][:80]!r}; install the plugin that it was built with")
    return known.kind(**{name: unpack(part, arrays) for name, part in value["fields"].items()})
