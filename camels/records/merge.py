"""From donations to score tables: reproduced records override others, and otherwise medians count."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from camels.protocol.definition import Protocol
from camels.protocol.splits import FOLDS
from camels.records.record import record_path
from camels.records.store import Donation
from camels.records.table import COSTS, NOT_RUN, OK, REFERENCE_CALIBRATION, STATUSES, Listing, ScoreTable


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
    listings = _weighed([_listing(group) for group in groups])
    table = _empty(
        Protocol.from_json(records[0]["protocol"]), listings, algorithms, metrics, fold_metrics, feature_names
    )
    for row, group in enumerate(groups):
        _fill(table.features[row], feature_names, [donation.record["features"]["values"] for donation in group])
        limits = [_calibrated(donation.record["limits"], donation) for donation in group]
        table.limits[row] = [max(limit[name] for limit in limits) for name in ("seconds", "memory_mb")]
        for name, runs in _runs_by_algorithm(group).items():
            cell = row, algorithms[name]
            table.status[cell] = STATUSES.index(runs[0]["status"])
            _fill(table.scores[cell], metrics, [run["scores"] for run in runs])
            _fill(
                table.fold_scores[cell][:, : runs[0].get("folds", 0)],
                fold_metrics,
                [run.get("fold_scores", {}) for run in runs],
            )
            _fill(
                table.costs[cell], _places(COSTS), [{cost: run[cost] for cost in COSTS if cost in run} for run in runs]
            )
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


def _fill(target: np.ndarray, places: dict[str, int], reports: list[dict[str, Any]]) -> None:
    merged = reports[0]
    if len(reports) > 1:
        names = {name for report in reports for name in report}
        merged = {name: np.median([report[name] for report in reports if name in report], axis=0) for name in names}
    if merged:
        target[[places[name] for name in merged]] = list(merged.values())


def _calibrated(entry: dict[str, Any], donation: Donation) -> dict[str, Any]:
    speed = REFERENCE_CALIBRATION / donation.record["machine"]["calibration_seconds"]
    return entry | {name: entry[name] * speed for name in ("seconds", "fit_seconds", "score_seconds") if name in entry}


def _runs_by_algorithm(group: list[Donation]) -> dict[str, list[dict[str, Any]]]:
    """A success outweighs failures, and more folds outweigh fewer."""
    reported = defaultdict(list)
    for donation in group:
        for result in donation.record["results"]:
            reported[result["algorithm"]].append(_calibrated(result, donation))

    def standing(result: dict[str, Any]) -> tuple[int, int]:
        return STATUSES.index(result["status"]), -result.get("folds", 0)

    best = {name: min(map(standing, runs)) for name, runs in reported.items()}
    return {name: [run for run in runs if standing(run) == best[name]] for name, runs in reported.items()}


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
    )


def _weighed(listings: list[Listing]) -> list[Listing]:
    sizes = Counter(listing.family for listing in listings)
    return [listing._replace(weight=1 / sizes[listing.family]) for listing in listings]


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
