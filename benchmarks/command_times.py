"""Time every command, as a whole process and as a Python call, on a small and a large generated input.

Each run has an empty CAMELS_HOME. Each call has its own process, which has imported the function and holds the data
as a frame before the clock starts; recommender libraries still load within the time, as for a user's first call.
"""

import argparse
import multiprocessing
import os
import runpy
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from timing import CAMELS, measure

import camels

ROOT = Path(__file__).parents[1]
BUILT, MEASURED = "surprise.BaselineOnly", "surprise.BaselineOnly,surprise.NormalPredictor"
FLAGS = {"source": "from", "everyone": "all"}  # keywords that the command line spells otherwise
SLOW = "release", "benchmark", "site"


class Case(NamedTuple):
    label: str
    argument: Path | None
    keywords: dict[str, Any]

    @property
    def command(self) -> str:
        return self.label.split()[0]

    def words(self, out: Path) -> list[str]:
        flags = [
            f"--{FLAGS.get(name, name)}" + ("" if value is True else f"={value}")
            for name, value in self.with_output(out).items()
        ]
        return [self.command, *([] if self.argument is None else [str(self.argument)]), *flags]

    def with_output(self, out: Path) -> dict[str, Any]:
        return {name: out / value if name == "out" else value for name, value in self.keywords.items()}


def data_cases(file: Path, model: Path, user: int) -> list[Case]:
    cheap = {"algorithms": MEASURED, "folds": 1}
    return [
        Case("inspect", file, {}),
        Case("predict", file, {}),
        Case("predict --task ranking", file, {"task": "ranking"}),
        Case("predict --confirm 2", file, cheap | {"confirm": 2}),
        Case("evaluate", file, cheap),
        Case("donate", file, cheap | {"out": "records"}),
        Case("tune --trials 3", file, cheap | {"trials": 3}),
        Case("build", file, {"algorithms": BUILT, "out": "model.camels"}),
        Case("recommend --user", model, {"user": user}),
        Case("recommend --all", model, {"everyone": True, "out": "lists.parquet"}),
    ]


def records_cases(records: Path, release: Path) -> list[Case]:
    return [
        Case("verify", records, {}),
        Case("release", None, {"records": records, "out": "release"}),
        Case("benchmark", None, {"records": records}),
        Case("export", None, {"records": records, "out": "tables"}),
        Case("update --from", None, {"source": release}),
        Case("site", None, {"records": records, "out": "site"}),
        Case("datasets", None, {}),
        Case("algorithms", None, {}),
    ]


def call(case: Case, scratch: Path) -> float:
    os.environ["CAMELS_HOME"] = str(scratch / "home")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # notes would break up the table; errors reach the parent
    function = getattr(camels, case.command)
    arguments = [pd.read_csv(path) if path.suffix == ".csv" else path for path in filter(None, [case.argument])]
    start = time.perf_counter()
    function(*arguments, **case.with_output(scratch))
    return time.perf_counter() - start


def both_ways(case: Case) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        cost = measure(*CAMELS, *case.words(Path(scratch, "command")))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            return [str(cost), f"{fresh.submit(call, case, Path(scratch, 'call')).result():.2f} s"]


def generate(rows: int, folder: Path) -> list[Case]:
    frame = runpy.run_path(str(ROOT / "examples" / "make_ratings.py"))["make_ratings"](rows, seed=rows)
    file, model = folder / f"{rows}.csv", folder / f"{rows}.camels"
    frame.to_csv(file, index=False)
    measure(*CAMELS, "build", file, "--algorithms", BUILT, "--out", model)
    return data_cases(file, model, int(frame["user"][0]))


def print_table(inputs: list[str], rows: list[tuple[Case, ...]]) -> None:
    header = ["Command", *(f"{name}, {way}" for name in inputs for way in ("command line", "Python"))]
    print(f"| {' | '.join(header)} |\n|---|{'---:|' * (len(header) - 1)}")
    for cases in rows:
        print(f"| `{cases[0].label}` | {' | '.join(cell for case in cases for cell in both_ways(case))} |", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="*", default=[20_000, 2_000_000], help="none: only the records")
    parser.add_argument("--records", type=Path, default=ROOT / "records")
    parser.add_argument("--release", type=Path, default=ROOT / "camels" / "shipped", help="for update --from")
    parser.add_argument("--skip", nargs="+", default=[], choices=camels.COMMANDS, metavar="COMMAND")
    parser.add_argument("--quick", action="store_true", help=f"skip {', '.join(SLOW)}")
    options = parser.parse_args()
    skipped = {*options.skip, *(SLOW if options.quick else ())}
    if options.rows:
        with tempfile.TemporaryDirectory() as folder:
            sizes = zip(*(generate(rows, Path(folder)) for rows in options.rows), strict=True)
            wanted = [cases for cases in sizes if cases[0].command not in skipped]
            print_table([f"{rows:,} rows" for rows in options.rows], wanted)
        print(f"`build` fits {BUILT}. `--confirm`, `evaluate`, `donate` and `tune` run {MEASURED} on one fold.\n")
    count = sum(1 for _ in options.records.rglob("*.json"))
    cases = [(case,) for case in records_cases(options.records, options.release) if case.command not in skipped]
    print_table([f"{count:,} records"], cases)


if __name__ == "__main__":
    main()
