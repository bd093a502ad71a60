"""Records as files in a folder."""

import json
from pathlib import Path
from typing import NamedTuple

from camels.errors import InputError
from camels.files import home, write_text
from camels.protocol.definition import Protocol
from camels.records.record import Record, dataset_folder, record_id, record_path, render


class Donation(NamedTuple):
    """A record with what only its repository knows."""

    record: Record
    reproduced: bool = False
    added_by: str = ""  # according to git


def local_folder() -> Path:
    """Where `evaluate` keeps its records."""
    return home() / "records"


def write(record: Record, folder: Path) -> Path:
    path = folder / record_path(record)
    write_text(path, render(record))
    return path


def read_donations(folder: Path) -> list[Donation]:
    """Every record that counts, in the order of their paths."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of records")
    return [Donation(json.loads(path.read_bytes())) for path in sorted(folder.glob("*/??/*/*.json"))]


def records_of(folder: Path, fingerprint: str, protocol: Protocol) -> list[Record]:
    """The intact records of one data set, found by their path."""
    found = []
    for path in sorted((folder / dataset_folder(protocol.task, fingerprint)).glob("*.json")):
        try:
            record = json.loads(path.read_bytes())
            same = (record["fingerprint"], record["protocol"]["hash"]) == (fingerprint, protocol.hash)
            if same and record["id"] == record_id(record):
                found.append(record)
        except (ValueError, KeyError, TypeError):
            continue
    return found
