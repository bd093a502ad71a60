"""Generated data with the structure of real feedback: skewed popularity, biases and taste."""

import numpy as np
import pandas as pd

from camels.data.interactions import Interactions


def ratings(users=120, items=80, per_user=20, seed=0):
    """A frame of user, item, rating (1 to 5) and timestamp."""
    rng = np.random.default_rng(seed)
    taste = rng.normal(size=(users, 3)) @ rng.normal(size=(3, items))
    appeal = taste - np.log(np.arange(2, items + 2)) + rng.gumbel(size=taste.shape)
    counts = rng.integers(max(5, per_user // 2), per_user * 3 // 2 + 1, users)
    user, item = np.nonzero((-appeal).argsort(axis=1).argsort(axis=1) < counts[:, None])
    liking = 2.7 + rng.normal(0, 0.5, users)[user] + rng.normal(0, 0.5, items)[item] + 0.45 * taste[user, item]
    rating = np.clip(np.rint(liking + rng.normal(0, 0.4, len(user))), 1, 5)
    timestamp = 1_600_000_000 + rng.integers(0, 10**7, len(user))
    return pd.DataFrame({"user": user, "item": item, "rating": rating, "timestamp": timestamp})


def clicks(**options):
    return ratings(**options)[["user", "item"]]


def interactions(frame):
    """A frame without repeated pairs, as prepared rows."""
    frame = frame.sort_values(["user", "item"])
    users, items = (pd.factorize(frame[side], sort=True)[0].astype(np.int32) for side in ("user", "item"))
    values = frame["rating"].to_numpy(np.float32) if "rating" in frame else np.ones(len(frame), np.float32)
    return Interactions(users, items, values, int(users.max()) + 1, int(items.max()) + 1)


def disguised(frame, seed=0):
    """The same data with its rows shuffled and other ids."""
    rng = np.random.default_rng(seed)
    copy = frame.sample(frac=1, random_state=seed).reset_index(drop=True)
    for side in ("user", "item"):
        codes, labels = pd.factorize(copy[side])
        copy[side] = [f"{side[0]}-{number}" for number in rng.permutation(len(labels))[codes]]
    return copy
