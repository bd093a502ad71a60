"""Time `camels site`, and weigh the leaderboard page.

python benchmarks/site_build.py                  # the records as they are
python benchmarks/site_build.py --generate 5000  # copies of them under new fingerprints, all on one leaderboard
"""

import argparse
import hashlib
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from camels.records import store
from camels.records.record import record_id
from camels.rounding import significant


def generate(source: Path, count: int, folder: Path) -> None:
    """Ranking records, which have the most metrics. Noise keeps the copies from compressing better than real ones."""
    rng = np.random.default_rng(0)
    real = [found.record for found in store.read_donations(source) if found.record["protocol"]["task"] == "ranking"]
    for number in range(count):
        original = real[number % len(real)]
        record = original | {
            "fingerprint": hashlib.sha256(str(number).encode()).hexdigest(),
            "dataset": original["dataset"] | {"name": f"generated-{rng.bytes(4).hex()}", "family": f"f{number // 2}"},
            "results": [_shaken(result, rng) for result in original["results"]],
        }
        store.write(record | {"id": record_id(record)}, folder)


def _shaken(result: dict, rng: np.random.Generator) -> dict:
    if result["status"] != "ok":
        return result
    factor = rng.uniform(0.9, 1)  # one for all metrics, so that their arithmetic still holds
    costs = ("fit_seconds", "score_seconds", "memory_mb")
    return result | {
        "scores": {name: significant(factor * score, 6) for name, score in result["scores"].items()},
        "fold_scores": {
            name: [significant(factor * score, 6) for score in scores] for name, scores in result["fold_scores"].items()
        },
        **{cost: significant(result[cost] * rng.lognormal(0, 0.5), 3) for cost in costs},
    }


def page_bytes(site: Path) -> int:
    """All that a browser fetches to show the ranking table, with no compression by the server."""
    page = site / "leaderboard" / "ranking.html"
    linked = re.findall(r'"\.\./(assets/[^"]+)"', page.read_text(encoding="utf-8"))
    scripts = [path for path in site.glob("assets/*.js") if path.name != "plotly.min.js"]
    data = ["search/search_index.json", *(f"data/ranking/{name}.bin" for name in ("labels", "runs", "metrics/ndcg-10"))]
    return sum(path.stat().st_size for path in {page, *scripts, *(site / name for name in (*linked, *data))})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--records", type=Path, default=Path("records"))
    parser.add_argument("--generate", type=int, metavar="N", default=0)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build here, to look at the site afterwards")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        records, site = options.records, options.keep or Path(scratch, "site")
        if options.generate:
            records = Path(scratch, "records")
            generate(options.records, options.generate, records)
        start, before = time.perf_counter(), psutil.Process().cpu_times()
        subprocess.run([sys.executable, "-m", "camels", "site", "--records", records, "--out", site], check=True)
        seconds, after = time.perf_counter() - start, psutil.Process().cpu_times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        total = sum(path.stat().st_size for path in site.rglob("*") if path.is_file())
        print(f"build: {seconds:.0f} s, {cpu:.0f} s of CPU; site: {total / 1e6:.0f} MB")
        print(f"leaderboard page: {page_bytes(site) / 1e6:.2f} MB")
        print(f"the first chart adds: {(site / 'assets/plotly.min.js').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
