"""Checks on what a command is to write, made before the work begins."""

import os
from pathlib import Path
from typing import Any

from camels.errors import InputError


def output_path(option: str, path: str | os.PathLike[str], *others: Any) -> Path:
    """`others` are the command's inputs and other outputs, which it must not replace."""
    target = Path(path).expanduser()
    if target.exists() and not target.is_file():
        raise InputError(f"{option} must name a file, and {target} is a folder or a device")
    for other in (Path(other).expanduser() for other in others if isinstance(other, str | os.PathLike)):
        if other.resolve() == target.resolve() or (other.exists() and target.exists() and other.samefile(target)):
            raise InputError(f"{option} would overwrite {other}; choose another name")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{option} cannot be written in {folder}")
    return target


def output_folder(path: str | os.PathLike[str]) -> Path:
    folder = Path(path).expanduser()
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--out {folder} is a file, not a folder")
    return folder
