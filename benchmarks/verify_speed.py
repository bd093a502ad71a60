"""Time `camels verify` on many full-sized records: copies of the real ones, each under a new fingerprint.

python benchmarks/verify_speed.py [records] [--count 10000]
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from camels.evaluation.machine import core_count
from camels.records import store
from camels.records.record import record_id


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", nargs="?", default="records", type=Path)
    parser.add_argument("--count", default=10_000, type=int)
    arguments = parser.parse_args()
    real = [donation.record for donation in store.read_donations(arguments.records)]
    with tempfile.TemporaryDirectory() as folder:
        size = 0
        for number in range(arguments.count):
            record = real[number % len(real)] | {"fingerprint": hashlib.sha256(str(number).encode()).hexdigest()}
            size += store.write(record | {"id": record_id(record)}, Path(folder)).stat().st_size
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "camels", "verify", folder, "--json"], stdout=subprocess.PIPE)
        seconds = time.perf_counter() - start
    report = json.loads(done.stdout)
    assert report["ok"] and report["checked"] == arguments.count, report["problems"][:3]
    print(f"{arguments.count:,} records ({size / 1e6:,.0f} MB) verified in {seconds:.1f} s on {core_count()} cores")


if __name__ == "__main__":
    main()
