"""A record: what it holds, its id and its place."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass
from pathlib import PurePosixPath
from typing import Any

import rfc8785

from camels.evaluation import machine
from camels.evaluation.limits import Limits, Result
from camels.features import describe
from camels.protocol.dataset import Dataset
from camels.rounding import significant
from camels.version import __version__

Record = dict[str, Any]  # as schema/record.schema.json defines it
SCHEMA_VERSION = 1
# Sizes, and the fractions of them from which a size could be worked out.
SIZE_FEATURES = re.compile(r"rows|users|items|density|.*_pairs|.*_rows_.*|.*_share|rating_levels")
SIZE_METRICS = re.compile(r".*coverage@.*")


@dataclass(frozen=True)
class About:
    """What a donor chooses to say. Unless the data is `public`, its sizes are rounded to two digits."""

    public: bool = False
    name: str | None = None
    family: str | None = None
    domain: str | None = None
    credit: str | None = None
    donor: str | None = None


def make_record(
    dataset: Dataset,
    features: dict[str, float],
    results: list[Result],
    limits: Limits,
    about: About,
    exact: bool = False,
) -> Record:
    said = {key: value for key, value in asdict(about).items() if value is not None}
    results = [{key: value for key, value in result.items() if key != "message"} for result in results]
    if not (about.public or exact):
        features = {name: _blur(value, 2 if SIZE_FEATURES.fullmatch(name) else 4) for name, value in features.items()}
        results = [_blur_result(result) for result in results]
    record = {
        "schema_version": SCHEMA_VERSION,
        "camels_version": __version__,
        **({"donor": said.pop("donor")} if "donor" in said else {}),
        "dataset": said,
        "fingerprint": dataset.fingerprint,
        "protocol": dataset.protocol.to_json(),
        "machine": machine.describe(),
        "limits": asdict(limits),
        "features": {"version": describe.VERSION, "values": features},
        "results": sorted(results, key=lambda result: result["algorithm"]),
    }
    return {"id": record_id(record), **record}


def _blur(value: float, digits: int) -> float:
    rounded = significant(value, digits)
    return int(rounded) if isinstance(value, int) else rounded


def _blur_result(result: Result) -> Result:
    def digits(metric: str) -> int:
        return 2 if SIZE_METRICS.fullmatch(metric) else 4

    blurred = result | {"scores": {name: _blur(score, digits(name)) for name, score in result["scores"].items()}}
    if "fold_scores" in result:
        folds = result["fold_scores"].items()
        blurred["fold_scores"] = {name: [_blur(score, digits(name)) for score in scores] for name, scores in folds}
    return blurred


def record_id(record: Record) -> str:
    return hashlib.sha256(rfc8785.dumps({key: value for key, value in record.items() if key != "id"})).hexdigest()


def dataset_folder(task: str, fingerprint: str) -> PurePosixPath:
    return PurePosixPath(task, fingerprint[:2], fingerprint[2:16])


def record_path(record: Record) -> PurePosixPath:
    """Relative to the records folder."""
    return dataset_folder(record["protocol"]["task"], record["fingerprint"]) / f"{record['id']}.json"


def render(record: Record) -> str:
    """Indented JSON with each list of fold scores on one line."""
    text = json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False)
    return re.sub(r"\[\n[-+.,e\d\s]+\]", lambda numbers: json.dumps(json.loads(numbers[0])), text) + "\n"
