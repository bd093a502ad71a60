"""What the tuning benchmarks share: a results file, and `camels tune` with a set's own family left out of the model."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from camels.files import write_text
from camels.records.store import read_donations
from camels.selection.model import Model
from camels.selection.release import write_release
from camels.selection.trust import trusted_tables

SCRATCH = tempfile.TemporaryDirectory(prefix="camels-benchmark-")


def parser_for(description: str, results: str, tunes: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", nargs="?", type=Path, default="../shared", help="the folder that holds corpus/")
    parser.add_argument("--results", type=Path, default=f"build/{results}.json", help="finished runs; delete to repeat")
    if tunes:
        parser.add_argument("--records", type=Path, default="records")
        parser.add_argument("--budget", type=float, default=60, help="seconds for CaMeLS")
    return parser


def corpus_file(arguments: argparse.Namespace, name: str) -> Path:
    return arguments.shared / "corpus" / f"{name}.parquet"


def kept(arguments: argparse.Namespace, key: str, measure: Callable[[], dict]) -> dict:
    """The measurement from the results file, made and added if it is not there."""

    def read() -> dict:
        return json.loads(arguments.results.read_bytes()) if arguments.results.exists() else {}

    if key not in read():
        print(f"measuring {key}", file=sys.stderr, flush=True)
        start = time.monotonic()
        measured = {"seconds": None} | measure()
        measured["seconds"] = measured["seconds"] or round(time.monotonic() - start, 1)
        write_text(arguments.results, json.dumps(read() | {key: measured}, indent=1))
    return read()[key]


@cache
def release_without(records: Path, family: str, task: str) -> Path:
    donations = [
        donation
        for donation in read_donations(records)
        if donation.record["dataset"].get("family") != family and donation.record["protocol"]["task"] == task
    ]
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    pools = [(table, Model.fit(table, metrics=["rmse", "ndcg@10"])) for table in trusted_tables(donations)]
    write_release(folder, pools, {"records": len(donations)})
    return folder


def tuned(arguments: argparse.Namespace, name: str, task: str, seed: int) -> dict:
    """The whole command, timed from outside, with nothing cached."""

    def measure() -> dict:
        with (arguments.shared / "corpus" / "manifest.csv").open(encoding="utf-8") as manifest:
            family = next(row["family"] for row in csv.DictReader(manifest) if row["name"] == name)
        release = release_without(arguments.records, family, task)
        options = {"task": task, "budget": arguments.budget, "seed": seed, "model": release}
        command = [sys.executable, "-m", "camels", "tune", corpus_file(arguments, name), "--json"]
        command += [f"--{option}={value}" for option, value in options.items()]
        start = time.monotonic()
        printed = subprocess.check_output(command, env=os.environ | {"CAMELS_HOME": tempfile.mkdtemp(dir=SCRATCH.name)})
        seconds, result = round(time.monotonic() - start, 1), json.loads(printed)
        wanted = "algorithm", "params", "test_score", "untuned_algorithm", "untuned_score"
        return {key: result[key] for key in wanted} | {"trials": len(result["trials"]), "seconds": seconds}

    return kept(arguments, f"{name} {task} camels {arguments.budget:g} s seed {seed}", measure)
