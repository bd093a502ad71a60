"""How much do fabricated records raise regret on the honest data sets?

    python benchmarks/bad_donors.py [records]

A tenth of all records are forged. Each copies the features of an honest record, claims a new data set and family,
passes `camels verify`, and makes one poor algorithm the winner. Families are left out in ten folds; the forgeries
always stay in training, even those copied from the family that is tested.
"""

import argparse
import copy
import itertools
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from camels.protocol.metrics import METRICS
from camels.records.checks import all_faults
from camels.records.merge import build_tables
from camels.records.record import Record, record_id
from camels.records.store import Donation, read_donations
from camels.records.table import NOT_RUN, ScoreTable
from camels.selection.benchmark import HEADLINE
from camels.selection.examples import Examples, family_folds
from camels.selection.families import family_means
from camels.selection.learners import OURS
from camels.selection.regret import failures_as_worst, regrets
from camels.selection.trust import screened

FORGED = "forged-"


def forge(honest: Record, metric: str, pushed: str, style: str, fingerprint: str) -> Record:
    """`swap` trades scores with the winner. `crush` also gives every rival the worst one's."""
    record = copy.deepcopy(honest)
    ran = [result for result in record["results"] if metric in result["scores"]]
    ran.sort(key=lambda result: result["scores"][metric], reverse=METRICS[metric].higher_is_better)
    target = next(result for result in ran if result["algorithm"] == pushed)
    best, own, worst = ({key: r[key] for key in ("scores", "fold_scores", "folds")} for r in (ran[0], target, ran[-1]))
    for result in ran if style == "crush" else ():
        result |= worst
    ran[0] |= worst if style == "crush" else own
    target |= best
    if fingerprint != honest["fingerprint"]:
        record |= {"fingerprint": fingerprint, "dataset": {"public": True, "family": FORGED + fingerprint[:8]}}
    record["id"] = record_id(record)
    assert not all_faults(record), all_faults(record)
    return record


def scored(record: Record, metric: str, algorithm: str) -> bool:
    return any(result["algorithm"] == algorithm and metric in result["scores"] for result in record["results"])


def honest_regret(table: ScoreTable, metric: str, defended: bool = True) -> float:
    table = table.take(~np.isnan(table.values(metric)).all(axis=1))
    honest = ~np.char.startswith(table.families, FORGED)
    if not defended:
        sizes = Counter(table.families)
        table = replace(table, datasets=[row._replace(weight=1 / sizes[row.family]) for row in table.datasets])
    everything, regret = Examples.of(table, metric), np.zeros(len(table))
    truth = failures_as_worst(regrets(everything.scores, everything.higher_is_better))
    for fold in family_folds(table.families[honest], 10):
        tested = np.zeros(len(table), bool)
        tested[honest] = fold
        training = screened(table.take(~tested)) if defended else table.take(~tested)
        predicted = OURS.fit(Examples.of(training, metric))(everything.take(tested).features)
        merit = predicted * (1 if everything.higher_is_better else -1)
        regret[tested] = truth[tested, np.where(table.status[tested] != NOT_RUN, merit, -np.inf).argmax(axis=1)]
    return float(family_means(regret[honest], table.families[honest]).mean())


def attack(donations: list[Donation], table: ScoreTable, metric: str, seed: int) -> list[float]:
    mean_regret = np.nanmean(regrets(table.values(metric), METRICS[metric].higher_is_better), axis=0)
    ranked = [table.algorithms[column] for column in np.argsort(mean_regret)]
    clean, count, rises = honest_regret(table, metric), round(len(donations) / 9), []
    print(f"\n{metric}: {len(donations)} honest records with regret {clean:.3%}, and {count} forged\n")
    print("| Pushed | Style | Donors | Rise in regret | Without the defences |\n|---|---|--:|--:|--:|")
    unweighted = honest_regret(table, metric, defended=False)
    for pushed, style in itertools.product((ranked[len(ranked) // 2], ranked[-1]), ("swap", "crush")):
        rng = np.random.default_rng(seed)
        models = [donation.record for donation in donations if scored(donation.record, metric, pushed)]
        forged = [forge(rng.choice(models), metric, pushed, style, rng.bytes(32).hex()) for _ in range(count)]
        for donors in (1, count):
            added = [Donation(record, added_by=f"forger {number % donors}") for number, record in enumerate(forged)]
            (poisoned,) = build_tables(donations + added)
            rises.append(honest_regret(poisoned, metric) / clean - 1)
            exposed = honest_regret(poisoned, metric, defended=False) / unweighted - 1
            print(f"| {pushed} | {style} | {donors} | {rises[-1]:+.1%} | {exposed:+.1%} |", flush=True)
    return rises


def impersonate(donations: list[Donation], name: str) -> None:
    """Twenty donors forge records under a reproduced data set's own fingerprint."""
    for honest in (one.record for one in donations if one.reproduced and one.record["dataset"].get("name") == name):
        ran = [result for result in honest["results"] if result["status"] == "ok"]
        metric = next(metric for metric in HEADLINE if metric in ran[0]["scores"])
        forged = forge(honest, metric, ran[-1]["algorithm"], "crush", honest["fingerprint"])
        own = [donation for donation in donations if donation.record["protocol"] == honest["protocol"]]
        (before,), (after,) = (
            build_tables(own + [Donation(forged, added_by=str(n)) for n in range(k)]) for k in (0, 20)
        )
        same = before.datasets == after.datasets and np.array_equal(before.scores, after.scores, equal_nan=True)
        print(
            f"{name}, {metric}: 20 forgeries under its fingerprint leave the table {'as it was' if same else 'CHANGED'}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", nargs="?", default="records", type=Path)
    parser.add_argument("--metrics", default=",".join(HEADLINE))
    parser.add_argument("--seed", default=1, type=int)
    parser.add_argument("--impersonate", default="movielens-100k", metavar="NAME")
    parser.add_argument("--assume-reproduced", action="store_true", help="for records that are not marked yet")
    arguments = parser.parse_args()
    donations = read_donations(arguments.records)
    if arguments.assume_reproduced:
        donations = [donation._replace(reproduced=True) for donation in donations]
    impersonate(donations, arguments.impersonate)
    tables, rises = build_tables(donations), []
    with threadpool_limits(1):
        for metric in arguments.metrics.split(","):
            table = next(table for table in tables if metric in table.metrics)
            own = [donation for donation in donations if donation.record["protocol"]["hash"] == table.protocol.hash]
            rises += attack(own, table, metric, arguments.seed)
    print(f"\nLargest rise: {max(rises):+.1%}")


if __name__ == "__main__":
    main()
