"""The folder that a site is written to. Only files that an earlier build wrote are ever replaced or removed."""

import shutil
from pathlib import Path

from camels.errors import InputError
from camels.files import move, scratch_in, write_text

LEDGER = ".camels-site"


def check_destination(out: Path) -> None:
    if out.exists() and not (out.is_dir() and ((out / LEDGER).is_file() or not any(out.iterdir()))):
        raise InputError(f"{out} exists and was not made by `camels site`; choose a new or empty folder")


def deliver(built: Path, out: Path) -> None:
    """Files that someone added, such as CNAME, stay."""
    check_destination(out)
    ours = set((out / LEDGER).read_text(encoding="utf-8").splitlines()) if (out / LEDGER).exists() else set()
    present, new = _files(out), _files(built)
    if in_the_way := (present - ours) & new:
        raise InputError(f"{out / min(in_the_way)} was not made by `camels site` and would be overwritten; move it")
    write_text(out / LEDGER, "\n".join(sorted(ours | new)))  # first, so that a build that is cut off can be repeated
    with scratch_in(out) as staged:
        shutil.move(built, staged)  # onto the same disk, where a file is replaced whole or not at all
        for name in (present & ours) - new:
            (out / name).unlink()
        for name in new:
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            move(staged / name, out / name)
    write_text(out / LEDGER, "\n".join(sorted(new)))


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_symlink() or path.is_file()}
