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
from camels.records.privacy import blur_features, blur_result
from camels.version import __version__

Record = dict[str, Any]  # as schema/record.schema.json defines it
SCHEMA_VERSION = 1
NUMBER_SHAPES = bytes.maketrans(b"123456789,[-", b"000000000:::")


@dataclass(frozen=True)
class About:
    """What a donor chooses to say. Unless the data is `public`, its sizes are rounded to two digits."""

    public: bool = False
    name: str | None = None
    family: str | None = None
    domain: str | None = None
    credit: str | None = None
    donor: str | None = None
    sample_of: str | None = None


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
        features = blur_features(features)
        results = [blur_result(result, features) for result in results]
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


def record_id(record: Record) -> str:
    return hashlib.sha256(canonical_json({key: value for key, value in record.items() if key != "id"})).hexdigest()


def canonical_json(value: Any) -> bytes:
    """RFC 8785. The rfc8785 package would take most of the time of `verify`, so it gets only the unusual cases."""
    from jsonschema_rs import canonical

    text: bytes = canonical.json.to_string(value).encode()
    # The two differ only in numbers below 1e-6 or from 1e15, and in the order of keys that are not ASCII.
    usual = text.isascii() and b"0.000000" not in text and b":" + b"0" * 16 not in text.translate(NUMBER_SHAPES)
    return text if usual else rfc8785.dumps(value)


def dataset_folder(task: str, fingerprint: str) -> PurePosixPath:
    return PurePosixPath(task, fingerprint[:2], fingerprint[2:16])


def record_path(record: Record) -> PurePosixPath:
    """Relative to the records folder."""
    return dataset_folder(record["protocol"]["task"], record["fingerprint"]) / f"{record['id']}.json"


def render(record: Record) -> str:
    """Indented JSON with each list of fold scores on one line."""
    text = json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False)
    return re.sub(r"\[\n[-+.,e\d\s]+\]", lambda numbers: json.dumps(json.loads(numbers[0])), text) + "\n"
