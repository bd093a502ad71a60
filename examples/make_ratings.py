"""Write made-up ratings to a CSV file: make_ratings.py FILE [ROWS]"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd


def make_ratings(rows: int, seed: int = 0) -> pd.DataFrame:
    """Stars from 1 to 5 that follow biases and tastes, with a few active users and popular items."""
    rng = np.random.default_rng(seed)
    counts = {"user": max(20, rows // 60), "item": max(20, int(8 * rows**0.5))}
    frame, liking, taste = pd.DataFrame(), rng.normal(3.5, 0.7, rows), np.ones((rows, 2), np.float32)
    for side, count in counts.items():
        activity = rng.lognormal(0, 0.8 if side == "user" else 1.3, count)
        frame[side] = chosen = rng.choice(count, rows, p=activity / activity.sum())
        liking += rng.normal(0, 0.4, count)[chosen]
        taste *= rng.normal(0, 0.6, (count, 2)).astype(np.float32)[chosen]
    return frame.assign(rating=np.rint(liking + taste.sum(axis=1)).clip(1, 5).astype(np.int8))


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.parent.mkdir(parents=True, exist_ok=True)
    make_ratings(int(sys.argv[2]) if len(sys.argv) > 2 else 30_000).to_csv(file, index=False)
