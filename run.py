"""Set up .venv and run something in it: `python3 run.py demo`, `test` or `install`."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
# Asking for the +cpu build by name is what keeps 3 GB of CUDA away. Only on Linux does PyPI's build need CUDA.
CPU_TORCH, CPU_TORCH_INDEX = "torch==2.13.0+cpu", "https://download.pytorch.org/whl/cpu"


def python(*arguments: str) -> None:
    subprocess.run([PYTHON, *arguments], cwd=ROOT, check=True)


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def install(extras: str = "") -> None:
    """Does nothing if this pyproject.toml was installed before."""
    stamp = VENV / f"camels-{hashlib.sha256((ROOT / 'pyproject.toml').read_bytes() + extras.encode()).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Installing camels-recsys{extras} in .venv", file=sys.stderr)
    if not Path(PYTHON).exists():
        venv.create(VENV, with_pip=True)
    pip = "-m", "pip", "install", "--quiet"
    if extras and sys.platform == "linux" and not succeeds(PYTHON, "-c", "import torch"):
        at_hand = succeeds(PYTHON, *pip, CPU_TORCH)  # from an index or folder that pip is set up for
        if not at_hand:
            python(*pip, CPU_TORCH, "--extra-index-url", CPU_TORCH_INDEX)
    python(*pip, "--editable", f".{extras}")
    stamp.touch()


def install_chromium() -> None:
    """For the site's tests, which are skipped without it."""
    if not shutil.which("chromium") and shutil.which("apt-get") and os.geteuid() == 0:
        print("Installing Chromium", file=sys.stderr)
        if not (succeeds("apt-get", "update") and succeeds("apt-get", "install", "--yes", "chromium")):
            print("Chromium could not be installed", file=sys.stderr)


def main(job: str = "", *arguments: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("CaMeLS needs Python 3.11 or newer")
    if job == "demo":
        install()
        python("examples/make_ratings.py", "build/ratings.csv")
        python("-m", "camels", "predict", "build/ratings.csv", *arguments)
    elif job == "install":
        install("[all]")
    elif job == "test":
        install("[dev]")
        install_chromium()
        python("-m", "pytest", "-q", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *arguments)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
