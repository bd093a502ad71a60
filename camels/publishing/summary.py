"""A donation in Markdown for its reviewer: its scores beside earlier records and the model's expectation."""

import math
import re
from functools import cache

import numpy as np

from camels.progress import printable
from camels.protocol.definition import Protocol
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import TASKS
from camels.publishing.review import Review
from camels.records.arithmetic import rounding_of
from camels.records.merge import build_tables
from camels.records.record import Record
from camels.records.store import Donation
from camels.selection.examples import one_row
from camels.selection.model import Model
from camels.selection.release import Release

MOST_PROBLEMS, MOST_TABLES = 100, 40  # a job summary holds 1 MiB
NOTABLE = 0.02  # relative difference from earlier records


def literal(text: str) -> str:
    """A code span, in which GitHub renders no markup and makes no link."""
    text = printable(text).replace("\n", "\\n")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def summary(review: Review, release: Release) -> str:
    verdict = f"refused: {len(review.problems)} problem(s)" if review.problems else "well formed"
    lines = [f"# Donation of {review.files} file(s): {verdict}", ""]
    lines += [f"- {literal(str(problem))}" for problem in review.problems[:MOST_PROBLEMS]]
    lines += ["", "These checks cannot show that the scores are true. `camels verify --data` can, given the data."]
    model_for = cache(lambda protocol: release.model(protocol) if protocol in release.protocols else None)
    for place, (path, record) in enumerate(review.records.items()):
        protocol = Protocol.from_json(record["protocol"])
        model = model_for(protocol) or model_for(Protocol(protocol.task))
        words, table = _comparison(record, review.earlier[path], model)
        lines += ["", f"## {literal(path)}", "", *_description(record), *words]
        lines += ["", *table] if place < MOST_TABLES else []
    return "\n".join(lines) + "\n"


def _description(record: Record) -> list[str]:
    said = {key: value for key, value in (record["dataset"] | record).items() if key in ("name", "family", "donor")}
    values, public = record["features"]["values"], record["dataset"]["public"]
    sizes = ", ".join(f"{values[name]:,.0f} {name}" for name in ("rows", "users", "items"))
    words = [f"- {key}: {literal(value)}" for key, value in said.items()]
    return [*words, f"- {sizes} ({'public' if public else 'private, so rounded'})"]


def _comparison(record: Record, earlier: list[Donation], model: Model | None) -> tuple[list[str], list[str]]:
    metric = METRICS[TASKS[record["protocol"]["task"]].metric]
    before: dict[str, float] = {}
    for known in build_tables(earlier):
        if metric.name in known.metrics:
            before = dict(zip(known.algorithms, known.values(metric.name)[0], strict=True))
    expected = _expected(record, metric.name, model)
    sign = -1 if metric.higher_is_better else 1
    table = [
        f"| Algorithm | {metric.name} | Earlier records | Model (80% interval) | Look at |",
        "|---|--:|--:|--:|---|",
    ]
    differing = unexpected = 0
    for result in sorted(record["results"], key=lambda r: sign * r["scores"].get(metric.name, sign * math.inf)):
        name, score = result["algorithm"], result["scores"].get(metric.name, math.nan)
        old, (middle, low, high) = before.get(name, math.nan), expected.get(name, (math.nan,) * 3)
        differs = abs(score - old) > NOTABLE * abs(old) + rounding_of(record, metric.name, score)
        outside = score < low or score > high
        differing, unexpected = differing + differs, unexpected + outside
        cells = [
            name,
            result["status"] if math.isnan(score) else f"{score:.4g}",
            "" if math.isnan(old) else f"{old:.4g}",
            "" if math.isnan(middle) else f"{middle:.4g} ({low:.4g} to {high:.4g})",
            ", ".join(["**differs from earlier records**"] * int(differs) + ["outside the interval"] * int(outside)),
        ]
        table.append(f"| {' | '.join(cells)} |")
    reproduced = sum(donation.reproduced for donation in earlier)
    history = f"{len(earlier)} ({reproduced} reproduced); {differing} score(s) differ by over {NOTABLE:.0%}"
    surprise = f"{unexpected} of {len(record['results'])} scores are outside the 80% interval"
    words = [f"- earlier records: {history if earlier else 'none'}", f"- model: {surprise if expected else 'none'}"]
    if reproduced:
        words.append("- reproduced records override this one, so it counts only once it is reproduced too")
    return words, table


def _expected(record: Record, metric: str, model: Model | None) -> dict[str, tuple[float, ...]]:
    if model is None or metric not in model.forecasts:
        return {}
    with np.errstate(all="ignore"):
        ends = np.vstack(model.forecasts[metric](one_row(record["features"]["values"])))
    return dict(zip(model.algorithms, map(tuple, ends.T.tolist()), strict=True))
