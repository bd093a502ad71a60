"""Errors that reach the user as one line."""

from importlib.util import find_spec


class CamelsError(Exception):
    """The job failed."""

    exit_status = 1


class InputError(CamelsError, ValueError):
    """The data or an option is wrong."""

    exit_status = 2


def install_line(extra: str) -> str:
    return f'in a CaMeLS clone, run: pip install ".[{extra}]"'


def require(module: str, extra: str) -> None:
    """Stop with the line that installs an optional dependency, if it is missing."""
    if find_spec(module) is None:
        raise CamelsError(f"{module} is not installed; {install_line(extra)}")
