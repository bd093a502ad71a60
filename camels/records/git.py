"""Questions to git."""

import os
import subprocess
from pathlib import Path

from camels.errors import InputError


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", "-C", str(folder), *arguments], input=given, capture_output=True)
    except FileNotFoundError:
        raise InputError("git is not installed") from None
    if done.returncode:
        raise InputError(f"git {arguments[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def adders(folder: Path) -> dict[str, str]:
    """By file name, the address of the author who first added it. Empty outside a repository."""
    options = "--no-show-signature", "--no-renames", "--diff-filter=A", "--name-only", "--format=%x00%aE"
    try:
        log = os.fsdecode(git(folder, "log", *options, "--", "."))
    except InputError:
        return {}
    commits = [commit.split("\n") for commit in log.split("\0")[1:]]
    return {path.rpartition("/")[2]: author.lower() for author, *paths in commits for path in paths if path}
