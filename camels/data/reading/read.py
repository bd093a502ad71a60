"""Turn a file, a catalogue name or a table in memory into rows."""

import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from os import PathLike, fsdecode, fstat
from pathlib import Path
from typing import Any

import pyarrow as pa

from camels.data import catalogue
from camels.data.raw import RawRows
from camels.data.reading.collect import collect
from camels.data.reading.formats import open_table, with_layout
from camels.data.reading.matrix import is_jester, unpivoted
from camels.data.reading.roles import Roles, assign_roles
from camels.data.reading.settings import NO_COLUMN, Columns, Settings, parse_settings
from camels.data.reading.source import from_stream
from camels.data.reading.table import Table
from camels.errors import InputError

STANDARD_INPUT = "-"
# What the unpacking libraries raise for a damaged file; named, so that only the one in use is imported.
DAMAGE_MODULES = ("zlib", "zipfile", "_lzma", "_csv")


def read(data: Any, columns: Columns = None, *, download: bool = True) -> RawRows:
    """Read users, items and, where there are any, values and times.

    `data` is a path, "-" for standard input, a catalogue name, a pandas, Polars or Arrow table, or a SciPy sparse
    matrix. `columns` is the `--columns` option. With `download=False`, a catalogue name must be cached already.
    """
    return _read(data, parse_settings(columns), download)


def read_pairs(data: Any, columns: Columns = None) -> RawRows:
    """Read only users and items, in the order given and with repeats, whatever else the table holds."""
    settings = parse_settings(columns)
    ids = {role: column for role, column in settings.roles.items() if role in ("user", "item")}
    return _read(data, replace(settings, roles=ids | {"value": NO_COLUMN, "time": NO_COLUMN}), download=False)


def catalogue_entry(data: Any) -> catalogue.Entry | None:
    """The data set that `data` names. A file of the same name wins."""
    entry = catalogue.find(data) if isinstance(data, str) else None
    return entry if entry and not Path(data).is_file() else None


def _read(data: Any, settings: Settings, download: bool) -> RawRows:
    if not isinstance(data, str | PathLike):
        from camels.data.reading.frames import open_object

        with _one_line_errors(""):
            return _rows([open_object(data, settings)], settings)
    name = fsdecode(data)
    paths = [name]
    if entry := catalogue_entry(data):
        from camels.data.download import local_files

        paths = [str(path) for path in local_files(entry, download)]
        settings = replace(settings, layout=settings.layout or entry.layout)
    settings = with_layout(settings)
    with _one_line_errors("standard input: " if name == STANDARD_INPUT else f"{name}: "), ExitStack() as closing:
        opened = [_open(path, settings, closing) for path in paths]
        return _rows([table for table, _ in opened], opened[0][1])


def _open(name: str, settings: Settings, closing: ExitStack) -> tuple[Table, Settings]:
    if name == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("nothing is piped in")
        return open_table(from_stream("", sys.stdin.buffer, closing), settings)
    path = Path(name).expanduser() if name.startswith(("~/", "~\\")) else Path(name)
    if not name or not path.exists():
        raise InputError(_not_found(name))
    if path.is_dir():
        return _open_folder(path, closing), settings
    stream = closing.enter_context(path.open("rb"))
    status = fstat(stream.fileno())
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    return open_table(from_stream(path.name, stream, closing, size), settings)


def _open_folder(folder: Path, closing: ExitStack) -> Table:
    """The parts of one Parquet table, as Spark and Dask write them."""
    from camels.data.reading.frames import open_parquet

    parts = sorted(folder.glob("part*.parquet"))
    if not parts:
        raise InputError("it is a folder; pass the file of ratings in it")
    return open_parquet([closing.enter_context(part.open("rb")) for part in parts])


def _not_found(name: str) -> str:
    if "://" in name:
        return "CaMeLS does not fetch addresses; download the file, and pass its path"
    close = catalogue.closest(name)
    return "no such file or data set; " + (f"did you mean {close}?" if close else "`camels datasets` lists the names")


def _rows(tables: list[Table], settings: Settings) -> RawRows:
    table = tables[0]
    shape = settings.shape or ("jester" if not settings.roles and is_jester(table) else "rows")
    if shape == "rows":
        return collect(table, assign_roles(table, settings), settings)
    if len(table.sample) < 2:
        raise InputError("a matrix needs a column for each item, after its first column")
    roles = Roles({"user": 0, "item": 1, "value": 2}, "rating" if shape == "jester" else "unnamed")
    return collect(unpivoted(tables, shape == "jester", settings.unrated), roles, settings)


@contextmanager
def _one_line_errors(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
    except MemoryError:
        raise InputError(f"{prefix}it does not fit in memory; pass a sample of the users") from None
    except RecursionError:
        raise InputError(f"{prefix}its records are nested too deeply") from None
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "the given")
        raise InputError(f"{prefix}it is not {encoding} text; name its encoding with --columns encoding=") from None
    except Exception as error:
        known = isinstance(error, OSError | EOFError | NotImplementedError | pa.ArrowException)
        if not known and type(error).__module__ not in DAMAGE_MODULES:
            raise
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({' '.join(str(error).split())[:200]})"
        raise InputError(f"{prefix}{cause}") from error
