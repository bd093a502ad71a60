"""A built model, asked in the user's own ids and scale."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from camels.data.interactions import Interactions
from camels.errors import CamelsError, InputError
from camels.models.labels import Label, Labels, is_many
from camels.models.part import Part

Columns = dict[str, list[Any]]
BLOCK_ROWS = 2**17


@dataclass(frozen=True, repr=False)
class Recommender:
    """Rating data may have both parts: `rater` scores pairs and `ranker` makes lists. Either can do both jobs."""

    users: Labels
    items: Labels
    seen: Interactions
    rater: Part | None
    ranker: Part | None
    summary: dict[str, Any] = field(default_factory=dict)  # what `camels build --json` prints

    def __repr__(self) -> str:
        names = " + ".join(part.algorithm for part in (self.rater, self.ranker) if part)
        return f"<Recommender {names}: {len(self.users):,} users, {len(self.items):,} items>"

    def __getitem__(self, key: str) -> Any:
        """Reads like the results of the other commands."""
        return self.summary[key]

    @property
    def scoring(self) -> Part:
        part = self.rater or self.ranker
        assert part is not None
        return part

    @property
    def listing(self) -> Part:
        return self.ranker or self.scoring

    @property
    def algorithm(self) -> str:
        return self.scoring.algorithm

    @property
    def library_model(self) -> Any:
        """The library's own object behind the scores. See `library_ids` for its numbering."""
        return self.library_model_of(self.scoring)

    def library_model_of(self, part: Part) -> Any:
        if part.fitted.library_model is None:
            raise CamelsError("a library's own object exists only in the process that built the model")
        return part.fitted.library_model

    def library_ids(self, part: Part | None = None) -> tuple[list[Label], list[Label]]:
        """The users and the items that the library knows as 0, 1, 2 and so on."""
        frame = (part or self.scoring).fitted.frame
        return self.users.at(np.flatnonzero(frame.user_places >= 0)), self.items.at(frame.library_items)

    def recommend(self, user: Any, n: int = 10) -> list[dict[str, Any]]:
        """The user's `n` best unseen items, each with its `score`, and its estimated `rating` for rating data."""
        (columns,) = self.list_blocks([user], n)
        names = [name for name in ("item", "score", "rating") if name in columns]
        return rows_of({name: columns[name] for name in names})

    def recommend_all(self, n: int = 10, users: Iterable[Any] | None = None) -> Columns:
        """Columns for a data frame: the lists of `users`, or of everyone."""
        return joined(self.list_blocks(users, n))

    def score(self, users: Any, items: Any) -> Any:
        """A number for one pair, or an array for lists of ids. One user or item goes with each of a list."""
        try:
            user_places, item_places = np.broadcast_arrays(_places(self.users, users), _places(self.items, items))
        except ValueError:
            raise InputError("give as many users as items, or one of either") from None
        scores = self.scoring.fitted.estimate(user_places.ravel(), item_places.ravel())[0]
        return scores if user_places.ndim else float(scores[0])

    def fallback_for(self, user: Any) -> str | None:
        """In words, why this user's list is not personal; None if it is."""
        place = self.users.places([user])
        if self.listing.knows(place)[0]:
            return None
        reason = "unknown user" if place[0] == len(self.users) else "the user liked nothing"
        return f"{reason}: the {'most popular' if self.ranker else 'best rated'} items"

    def list_blocks(self, users: Iterable[Any] | None, n: int) -> Iterator[Columns]:
        if not isinstance(n, Integral) or n < 1:
            raise InputError("--top must be a whole number, at least 1")
        asked = self.users.given if users is None else list(users)
        places = np.arange(len(asked)) if users is None else self.users.places(asked)
        length = min(n, len(self.items))
        step = max(1, BLOCK_ROWS // length)
        for start in range(0, max(1, len(places)), step):
            block = places[start : start + step]
            items, scores = self.listing.top(self.seen, block, length)
            row, rank = np.nonzero(items >= 0)
            columns = {
                "user": [asked[start + place] for place in row.tolist()],
                "item": self.items.at(items[row, rank]),
                "rank": (rank + 1).tolist(),
                "score": scores[row, rank].tolist(),
            }
            if self.rater is not None:
                columns["rating"] = self.rater.fitted.estimate(block[row], items[row, rank])[0].tolist()
            yield columns | {"fallback": (~self.listing.knows(block[row])).tolist()}

    def pair_blocks(self, users: Labels, items: Labels, pairs: tuple[np.ndarray, np.ndarray]) -> Iterator[Columns]:
        """`pairs` are positions among the given labels."""
        user_places, item_places = self.users.places(users.given), self.items.places(items.given)
        for start in range(0, max(1, len(pairs[0])), BLOCK_ROWS):
            who, what = (side[start : start + BLOCK_ROWS] for side in pairs)
            scores, fell_back = self.scoring.fitted.estimate(user_places[who], item_places[what])
            yield {
                "user": users.at(who),
                "item": items.at(what),
                "score": scores.tolist(),
                "fallback": fell_back.tolist(),
            }

    def save(self, path: str | PathLike[str]) -> None:
        from camels.models.file import save

        save(self, Path(path).expanduser())


def _places(labels: Labels, ids: Any) -> np.ndarray:
    if hasattr(ids, "to_pylist"):
        ids = ids.to_pylist()
    return labels.places(ids) if is_many(ids) else labels.places([ids])[0]


def joined(blocks: Iterable[Columns]) -> Columns:
    columns: Columns = {}
    for block in blocks:
        for name, values in block.items():
            columns.setdefault(name, []).extend(values)
    return columns


def rows_of(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
