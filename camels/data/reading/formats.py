"""Tell a file's format from its first bytes, whatever its name, and open it as a table."""

import re
from dataclasses import replace
from fnmatch import fnmatch
from typing import TYPE_CHECKING

import pyarrow as pa

from camels.data import catalogue
from camels.data.reading.delimited import open_delimited
from camels.data.reading.lines import open_text
from camels.data.reading.settings import Settings, parse_settings
from camels.data.reading.source import Source, decompressed, open_zip, zip_member
from camels.data.reading.table import Table, listed, shown
from camels.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MAX_PACKINGS = 3
OLD_EXCEL = b"\xd0\xcf\x11\xe0"
FORMATS = "CaMeLS reads CSV and other separated text, JSON Lines, Parquet, Arrow and workbooks"
_SIDE_FILE = re.compile(
    r"(^|/)(__MACOSX/|\.|_SUCCESS|readme|licen[cs]e|checksums)|\.(md|sh|pl|py|pdf|html?|png|jpe?g|docx?)$", re.I
)
_RATINGS_FILE = re.compile(r"(^|/)([^/]*[-_])?(ratings?|interactions)\.[^/]+$|\.inter$|(^|/)u\.data$", re.I)


def open_table(source: Source, settings: Settings, packings: int = 0) -> tuple[Table, Settings]:
    """The table, and the settings with those of a publisher's file added."""
    if packings > MAX_PACKINGS:
        raise InputError(f"it is packed more than {MAX_PACKINGS} times over; unpack it first")
    settings = _with_layout(settings, source)
    if inner := decompressed(source):
        return open_table(inner, settings, packings + 1)
    if source.head.startswith((b"PK\x03\x04", b"PK\x05\x06", OLD_EXCEL)):
        from camels.data.reading.workbook import check_workbook, is_workbook, open_workbook

        source = source.seekable()
        if not source.head.startswith(OLD_EXCEL):
            archive = open_zip(source)
            if not is_workbook(archive):
                member = zip_member(source, archive, _data_member(archive, settings.member))
                return open_table(member, replace(settings, member=None), packings + 1)
            check_workbook(archive)
        return open_workbook(source, settings), settings
    if source.head.startswith((b"PAR1\x15", b"PAR1\x19", b"ARROW1\0")):
        from camels.data.reading.frames import open_object, open_parquet

        stream = source.seekable().stream
        if source.head.startswith(b"PAR1"):
            return open_parquet([stream]), settings
        return open_object(pa.ipc.open_file(stream).read_all(), settings), settings
    return _open_text(source, settings), settings


def _open_text(source: Source, settings: Settings) -> Table:
    if source.head[257:262] == b"ustar":
        raise InputError("it is a tar archive; unpack it, and pass the file of ratings")
    text = open_text(source, settings.encoding)
    start = text.head[:1000]
    if len(re.findall(rb"[\0\x02-\x08\x0e-\x19]", start)) > len(start) // 50 + 1 or start.startswith(b"%PDF"):
        raise InputError(f"it is not a table; {FORMATS}")
    if re.match(rb"\s*<(!doctype|html|\?xml)", start, re.IGNORECASE):
        raise InputError(f"it is a web page or XML; {FORMATS}")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("it is a Git LFS pointer; fetch the data with: git lfs pull")
    if re.search(rb"(?m)^\s*[\[{]", start):
        from camels.data.reading.json_rows import is_json, open_json

        if is_json(text.head):
            return open_json(text, settings)
    return open_delimited(text, settings)


def _with_layout(settings: Settings, source: Source) -> Settings:
    """A publisher's file is known by its name or its first line. What the user says comes first."""
    if settings.layout is not None:
        return settings
    return with_layout(replace(settings, layout=catalogue.recognise(source.name, source.head)))


def with_layout(settings: Settings) -> Settings:
    if settings.layout in (None, "none"):
        return settings
    return settings.over(parse_settings(catalogue.layout(str(settings.layout))))


def _data_member(archive: "ZipFile", wanted: str | None) -> "ZipInfo":
    files = [member for member in archive.infolist() if member.filename[-1:] not in ("", "/")]
    files = [member for member in files if not _SIDE_FILE.search(member.filename)] or files
    if not files:
        raise InputError("it is an empty archive")
    if wanted is None:
        matches = files if len(files) == 1 else [file for file in files if _RATINGS_FILE.search(file.filename)]
    else:
        matches = [file for file in files if file.filename == wanted]
        matches = matches or [file for file in files if fnmatch(file.filename.rpartition("/")[2], wanted)]
    if len(matches) != 1:
        problem = f"no file {shown(wanted)}, only" if wanted and not matches else "several files:"
        names = listed([file.filename for file in matches or files])
        raise InputError(f"it holds {problem} {names}; pass --columns member=NAME")
    return matches[0]
