"""Made-up records that hold every case a leaderboard must get right."""

import hashlib

import numpy as np

from camels.protocol.definition import Protocol
from camels.records import marks, store
from camels.records.record import record_id

NAME = '</title><img src=x onerror=alert(1)> *a* [b](c) `d` &amp; "e" {{ 7*7 }} ../é #'
DOMAIN = "<b>films</b> & %{x} $y$"
DONOR = "=1+1 </script><script>alert(2)</script> __f__ | \\"
CREDIT = "--> <a href='//example.org'>g</a> ![h](i.png) {: onclick=alert(3) }"
STRANGER = "../<i>x</i>|`y`:[z](..)"  # an algorithm that the registry lacks
BEST, FRAGILE, RARE = "myfm.BayesianMF", "surprise.KNNBasic", "surprise.SlopeOne"
RATING = [BEST, "surprise.SVD", "surprise.BaselineOnly", STRANGER, FRAGILE]


def result(algorithm, outcome, seconds=1.0, metric="rmse"):
    """`outcome` is a score or a status."""
    run = {"algorithm": algorithm, "settings": {}, "library_version": "1"}
    if isinstance(outcome, str):
        return run | {"status": outcome, "scores": {}} | ({"fit_seconds": 600} if outcome == "timeout" else {})
    scores = {metric: outcome} | ({"mae": 0.75 - outcome / 8} if metric == "rmse" else {})  # the opposite order
    folds = {name: [score - 0.01, score + 0.01] for name, score in scores.items()}
    costs = {"fit_seconds": seconds, "score_seconds": seconds / 4, "memory_mb": 30 + seconds, "fallback_share": 0}
    return run | {"status": "ok", "scores": scores, "fold_scores": folds, "folds": 2} | costs


def record(key, results, users=500, protocol=Protocol("rating"), donor=None, **about):  # noqa: B008
    rows, items = 10 * users, 200
    sizes = {"rows": rows, "users": users, "items": items, "item_pairs": 12 * rows, "user_pairs": rows * users // 10}
    made = {
        "schema_version": 1,
        "camels_version": "0.1.0",
        **({"donor": donor} if donor else {}),
        "dataset": {"public": True, **about},
        "fingerprint": hashlib.sha256(str(key).encode()).hexdigest(),
        "protocol": protocol.to_json(),
        "machine": {"system": "Linux", "architecture": "x", "cores": 2, "memory_gb": 8, "calibration_seconds": 0.2},
        "limits": {"seconds": 600, "memory_mb": 4000},
        "features": {"version": 1, "values": sizes | {"rating_min": 1, "rating_max": 5, "rating_std": 1.1}},
        "results": results,
    }
    return {"id": record_id(made), **made}


def write_records(folder):
    """Twelve rating sets in seven families, one with too few runs, one under another protocol and three for ranking."""
    rng = np.random.default_rng(0)
    for number in range(12):
        users = 100 * 2**number
        scores = {name: 0.9 + 0.02 * at + rng.normal(0, 0.02) for at, name in enumerate(RATING)}
        scores[FRAGILE] = 0.8 if number < 4 else ("timeout", "memout")[number % 2]
        if number == 5:
            scores |= {RARE: 0.7, STRANGER: scores[BEST]}
        results = [result(name, score, users / 1000 / 2**at) for at, (name, score) in enumerate(scores.items())]
        about = {"name": f"set-{number}", "family": f"family-{max(number, 5)}", "domain": f"books: shelf {number}"}
        if number in (0, 7):
            about["domain"] = DOMAIN
        if number == 0:
            about |= {"name": NAME, "credit": CREDIT, "donor": DONOR}
        made = record(number, results, users, **about)
        store.write(made, folder)
        if number in (1, 8):
            marks.write_mark(folder, marks.REPRODUCED, made["id"], {"algorithms": [BEST]})
    store.write(record("lonely", [result(FRAGILE, 1.0)]), folder)
    other = Protocol("rating", min_user_rows=3)
    store.write(record(1, [result(BEST, 1.0), result(RARE, 0.9)], protocol=other), folder)
    for number in range(3):
        scores = {"irspack.EASE": 0.3 + number / 10, "irspack.TopPop": 0.2}
        results = [result(name, score, metric="ndcg@10") for name, score in scores.items()]
        store.write(record(f"clicks {number}", results, protocol=Protocol("ranking")), folder)
