"""Lists and scores from a built model."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from camels.api.keywords import checked
from camels.api.outputs import output_path
from camels.errors import InputError
from camels.models.file import load
from camels.models.labels import Labels, is_many
from camels.models.recommender import Columns, Recommender, joined, rows_of
from camels.models.tables import write_table
from camels.progress import note


@checked
def load_model(path: str | PathLike[str]) -> Recommender:
    """Open what `build` saved. It needs no recommender library, and runs no code from the file."""
    return load(Path(path).expanduser())


@checked
def recommend(
    model: Recommender | str | PathLike[str],
    user: Any = None,
    *,
    n: int = 10,
    everyone: bool = False,
    pairs: Any = None,
    columns: str | Mapping[str, object] | Sequence[str] | None = None,
    out: str | PathLike[str] | None = None,
) -> dict[str, Any]:
    """The top `n` unseen items for a user, a list of users or `everyone`; or the scores of `pairs`.

    `pairs` is a file, a table or a list of (user, item). With `out`, the rows go to that CSV or Parquet file.
    """
    target = None if out is None else output_path("--out", out, model, pairs)
    opened = model if isinstance(model, Recommender) else load_model(model)
    blocks = answer_blocks(opened, user, n, everyone, pairs, columns)
    report: dict[str, Any] = {"algorithm": (opened.listing if pairs is None else opened.scoring).algorithm}
    if target is not None:
        return report | {"out": str(target), "rows": write_table(blocks, target)}
    if user is None or is_many(user):
        return report | {"items": rows_of(joined(blocks))}
    return report | {"user": user, "fallback": opened.fallback_for(user), "items": opened.recommend(user, n)}


def answer_blocks(model: Recommender, user: Any, n: int, everyone: bool, pairs: Any, columns: Any) -> Iterator[Columns]:
    if (user is not None) + everyone + (pairs is not None) != 1:
        raise InputError("give one of --user ID, --all and --pairs FILE")
    if pairs is None:
        return model.list_blocks(None if everyone else user if is_many(user) else [user], n)
    if isinstance(pairs, list | tuple):
        if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
            raise InputError("each of `pairs` must be (user, item)")
        users, items = (Labels([pair[side] for pair in pairs]) for side in (0, 1))
        return model.pair_blocks(users, items, (np.arange(len(pairs)), np.arange(len(pairs))))
    from camels.data.reading.read import read_pairs

    raw = read_pairs(pairs, columns)
    for reason, rows in raw.dropped.items():
        note(f"Left out {rows:,} rows: {reason}.")
    users, items = Labels(raw.user_labels.to_pylist()), Labels(raw.item_labels.to_pylist())
    return model.pair_blocks(users, items, (raw.users, raw.items))
