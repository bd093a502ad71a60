"""From donations to score tables: reproduced records override others, and otherwise medians count."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from camels.evaluation.machine import REFERENCE_CALIBRATION
from camels.protocol.definition import Protocol
from camels.protocol.splits import FOLDS
from camels.records.record import record_path
from camels.records.store import Donation
from camels.records.table import COSTS, NOT_RUN, OK, STATUSES, Listing, ScoreTable
from camels.records.weights import weigh

Report = tuple[str, dict[str, Any]]  # who added it, and what it says


def build_tables(donations: Iterable[Donation]) -> list[ScoreTable]:
    """A table for each protocol, the largest first."""
    pools: dict[str, dict[str, list[Donation]]] = defaultdict(lambda: defaultdict(list))
    for donation in sorted(donations, key=lambda donation: (donation.record["fingerprint"], donation.record["id"])):
        pools[donation.record["protocol"]["hash"]][donation.record["fingerprint"]].append(donation)
    tables = [_build_table([_trusted(group) for group in pool.values()]) for pool in pools.values()]
    return sorted(tables, key=lambda table: (-len(table), table.protocol.hash))


def _trusted(donations: list[Donation]) -> list[Donation]:
    return [donation for donation in donations if donation.reproduced] or donations


def _build_table(groups: list[list[Donation]]) -> ScoreTable:
    records = [donation.record for group in groups for donation in group]
    results = [result for record in records for result in record["results"]]
    algorithms = _places(sorted({result["algorithm"] for result in results}))
    metrics = _places(name for result in results for name in result["scores"])
    fold_metrics = _places(name for result in results for name in result.get("fold_scores", ()))
    feature_names = _places(name for record in records for name in record["features"]["values"])
    listings = weigh([_listing(group) for group in groups], [{one.added_by for one in group} for group in groups])
    table = _empty(
        Protocol.from_json(records[0]["protocol"]), listings, algorithms, metrics, fold_metrics, feature_names
    )
    for row, group in enumerate(groups):
        features = [(donation.added_by, donation.record["features"]["values"]) for donation in group]
        _fill(table.features[row], feature_names, features)
        limits = [_calibrated(donation.record["limits"], donation) for donation in group]
        table.limits[row] = [max(limit[name] for limit in limits) for name in ("seconds", "memory_mb")]
        for name, runs in _runs_by_algorithm(group).items():
            cell = row, algorithms[name]
            table.status[cell] = STATUSES.index(runs[0][1]["status"])
            _fill(table.scores[cell], metrics, [(donor, run["scores"]) for donor, run in runs])
            folds = max(run.get("folds", 0) for _, run in runs)
            longest = [(donor, run.get("fold_scores", {})) for donor, run in runs if run.get("folds", 0) == folds]
            _fill(table.fold_scores[cell][:, : int(folds)], fold_metrics, longest)
            costs = [(donor, {cost: run[cost] for cost in COSTS if cost in run}) for donor, run in runs]
            _fill(table.costs[cell], _places(COSTS), costs)
    return table


def _empty(protocol: Protocol, listings: list[Listing], *axes: Iterable[str]) -> ScoreTable:
    algorithms, metrics, fold_metrics, feature_names = map(list, axes)
    size = len(listings), len(algorithms)
    return ScoreTable(
        protocol,
        listings,
        algorithms,
        metrics,
        fold_metrics,
        feature_names,
        features=np.full((len(listings), len(feature_names)), np.nan),
        status=np.full(size, NOT_RUN, np.int8),
        scores=np.full((*size, len(metrics)), np.nan, np.float32),
        fold_scores=np.full((*size, len(fold_metrics), FOLDS), np.nan, np.float32),
        costs=np.full((*size, len(COSTS)), np.nan, np.float32),
        limits=np.zeros((len(listings), 2)),
    )


def _places(names: Iterable[str]) -> dict[str, int]:
    return {name: place for place, name in enumerate(dict.fromkeys(names))}


def _fill(target: np.ndarray, places: dict[str, int], reports: list[Report]) -> None:
    """A donor has one vote, however many records they add."""
    by_donor = defaultdict(list)
    for donor, values in reports:
        by_donor[donor].append(values)
    if merged := _medians([_medians(own) for own in by_donor.values()]):
        target[[places[name] for name in merged]] = list(merged.values())


def _medians(reports: list[dict[str, Any]]) -> dict[str, Any]:
    if len(reports) == 1:
        return reports[0]
    names = {name for report in reports for name in report}
    return {name: np.median([report[name] for report in reports if name in report], axis=0) for name in names}


def _calibrated(entry: dict[str, Any], donation: Donation) -> dict[str, Any]:
    speed = REFERENCE_CALIBRATION / donation.record["machine"]["calibration_seconds"]
    return entry | {name: entry[name] * speed for name in ("seconds", "fit_seconds", "score_seconds") if name in entry}


def _runs_by_algorithm(group: list[Donation]) -> dict[str, list[Report]]:
    """A success outweighs failures, and among one donor's runs more folds outweigh fewer."""
    reported = defaultdict(list)
    for donation in group:
        for result in donation.record["results"]:
            reported[result["algorithm"]].append((donation.added_by, _calibrated(result, donation)))

    def standing(runs: list[Report]) -> list[Report]:
        status = min((run["status"] for _, run in runs), key=STATUSES.index)
        folds: dict[str, int] = defaultdict(int)
        for donor, run in runs:
            folds[donor] = max(folds[donor], run.get("folds", 0))
        return [(donor, run) for donor, run in runs if (run["status"], run.get("folds", 0)) == (status, folds[donor])]

    return {name: standing(runs) for name, runs in reported.items()}


def _listing(group: list[Donation]) -> Listing:
    records = [donation.record for donation in group]

    def commonest(key: str) -> Any:
        said = Counter(record["dataset"][key] for record in records if key in record["dataset"])
        return said.most_common(1)[0][0] if said else None

    fingerprint = records[0]["fingerprint"]
    return Listing(
        fingerprint,
        name=commonest("name"),
        family=commonest("family") or fingerprint,
        domain=commonest("domain"),
        credit=commonest("credit"),
        public=any(record["dataset"]["public"] for record in records),
        reproduced=group[0].reproduced,
        weight=1.0,
        records=[str(record_path(record)) for record in records],
        donors=sorted({record["donor"] for record in records if "donor" in record}),
        rerun=sorted({name for donation in group for name in donation.rerun}),
        sample_of=commonest("sample_of"),
    )


def join(tables: list[ScoreTable]) -> ScoreTable | None:
    """One table of them all. Where they share a data set, earlier ones stand and later ones fill in."""
    if len(tables) < 2:
        return tables[0] if tables else None
    listings = {listing.fingerprint: listing for table in reversed(tables) for listing in table.datasets}
    rows = _places(sorted(listings))
    axes = [
        _places(name for table in tables for name in getattr(table, axis))
        for axis in ("algorithms", "metrics", "fold_metrics", "feature_names")
    ]
    joined = _empty(tables[0].protocol, [listings[fingerprint] for fingerprint in rows], *axes)
    for table in tables:
        place = np.array([rows[listing.fingerprint] for listing in table.datasets])
        algorithms, metrics, fold_metrics, features = (
            np.array([axis[name] for name in names], int)
            for axis, names in zip(
                axes, (table.algorithms, table.metrics, table.fold_metrics, table.feature_names), strict=True
            )
        )
        had = joined.features[np.ix_(place, features)]
        joined.features[np.ix_(place, features)] = np.where(np.isnan(had), table.features, had)
        joined.limits[place] = np.maximum(joined.limits[place], table.limits)
        standing = joined.status[np.ix_(place, algorithms)]
        source = np.nonzero((standing == NOT_RUN) | ((standing != OK) & (table.status == OK)))
        row, column = place[source[0]], algorithms[source[1]]
        joined.status[row, column], joined.costs[row, column] = table.status[source], table.costs[source]
        for target, values, names in (
            (joined.scores, table.scores, metrics),
            (joined.fold_scores, table.fold_scores, fold_metrics),
        ):
            ran = np.nonzero(table.status == OK)
            cells = place[ran[0]][:, None], algorithms[ran[1]][:, None], names
            unknown = (
                np.isnan(target[cells]) if values.ndim == 3 else np.isnan(target[cells]).all(axis=-1, keepdims=True)
            )
            target[cells] = np.where(unknown, values[ran], target[cells])
    return joined
