"""Everything that can be checked in a record without its data."""

from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath
from typing import Any

from camels.errors import CamelsError
from camels.protocol.definition import Protocol
from camels.protocol.metrics import METRICS
from camels.protocol.tasks import TASKS
from camels.recommenders.portfolio import ALGORITHMS
from camels.records.arithmetic import arithmetic_faults
from camels.records.problems import WHOLE_FILE, Fault, shorten
from camels.records.record import Record, record_id, record_path
from camels.records.schema import MOST_FAULTS, schema_faults


def soundness_faults(record: Any) -> list[Fault]:
    """What would make a record unsafe to learn from: its schema, hashes and arithmetic."""
    return schema_faults(record) or [*_hash_faults(record), *islice(arithmetic_faults(record), MOST_FAULTS)]


def require_sound(record: Record) -> Record:
    for field, message in soundness_faults(record):
        raise CamelsError(f"the record would be refused, so it was not written: {field}: {message}")
    return record


def all_faults(record: Any, path: PurePath | None = None) -> list[Fault]:
    """Also that it names only what this installation knows, and that `path` ends as its content demands."""
    if faults := schema_faults(record):
        return faults
    faults = [*_hash_faults(record), *islice(arithmetic_faults(record), MOST_FAULTS)]
    faults += islice(_name_faults(record), MOST_FAULTS)
    place = record_path(record)
    if path is not None and path.parts[-len(place.parts) :] != place.parts:
        faults.append(("(path)", f"by its content, the record belongs at {place} in the records folder"))
    return faults


def _hash_faults(record: Record) -> Iterator[Fault]:
    try:
        if record["id"] != (computed := record_id(record)):
            yield "id", f"is not the hash of the content, {computed}; the record was altered"
    except ValueError as error:
        yield WHOLE_FILE, f"has no canonical form: {shorten(str(error))}"
    try:
        if record["protocol"]["hash"] != (computed := Protocol.from_json(record["protocol"]).hash):
            yield "protocol.hash", f"is not the hash of the protocol's fields, {computed}"
    except ValueError as error:
        yield "protocol", shorten(str(error))


def _name_faults(record: Record) -> Iterator[Fault]:
    named = record["protocol"]["task"]
    if (task := TASKS.find(named)) is None or task.name != named:
        yield "protocol.task", f"unknown task {named!r}"
        return
    if record["protocol"]["version"] > Protocol.version:
        yield "protocol.version", "is newer than this CaMeLS"
    metrics: set[str] = set()
    for place, result in enumerate(record["results"]):
        algorithm = ALGORITHMS.find(result["algorithm"])
        if algorithm is None or algorithm.name != result["algorithm"] or not task.accepts(*algorithm.tasks):
            yield f"results[{place}].algorithm", f"unknown algorithm {result['algorithm']!r} for the task {task.name}"
        elif result["settings"] != {name: _as_json(value) for name, value in algorithm.settings.items()}:
            yield f"results[{place}].settings", f"are not those of {algorithm.name}; other settings need another name"
        for name in sorted(result["scores"].keys() - metrics):
            metrics.add(name)
            if (metric := METRICS.find(name)) is None or metric.name != name or not task.accepts(metric.task):
                yield f"results[{place}].scores.{name}", f"unknown metric for the task {task.name}"


def _as_json(setting: Any) -> Any:
    return list(setting) if isinstance(setting, tuple) else setting
