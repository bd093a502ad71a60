"""Excel and OpenDocument workbooks."""

import re
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum

from camels.data.reading.grid import from_grid
from camels.data.reading.header import NO_ROWS, names_both_ids
from camels.data.reading.limits import check_memory, check_size
from camels.data.reading.settings import Settings
from camels.data.reading.source import Source
from camels.data.reading.table import Table, listed, shown
from camels.errors import InputError

MEMORY_PER_BYTE = 4
MEMORY_PER_CELL = 40


def is_workbook(archive: ZipFile) -> bool:
    return bool({"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(archive.namelist()))


def check_workbook(archive: ZipFile) -> None:
    """A sheet is loaded whole, with every empty cell up to its last one."""
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    check_size(size, sum(member.compress_size for member in members))
    check_memory(MEMORY_PER_BYTE * size, "this workbook (CSV needs less)")
    for member in members:
        if member.filename.startswith("xl/worksheets/"):
            with archive.open(member) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', sheet.read(4096))
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                cell = (corner[1] + corner[2]).decode()
                check_memory(MEMORY_PER_CELL * width * int(corner[2]), f"a sheet that reaches cell {cell}")


def open_workbook(source: Source, settings: Settings) -> Table:
    source.stream.seek(0)
    tables = {}
    try:
        book = CalamineWorkbook.from_filelike(source.stream)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = _asked_for(names, settings.sheet)
        for name in names:
            rows = _cells(book, name)
            try:
                tables[name] = from_grid(rows, len(rows[0]) if rows else 0, settings, f"sheet {shown(name)}, row")
            except InputError:
                if len(names) == 1:
                    raise
    except CalamineError as error:
        raise InputError(f"it cannot be read as a workbook: {error}") from None
    return _data_sheet(tables, settings)


def _cells(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """A cell that is merged over several rows, as a user's often is, belongs to each of them."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1] if left == right and rows and left < len(rows[0]) else []:
            row[left] = rows[top][left]
    return rows


def _asked_for(names: list[str], sheet: str | None) -> list[str]:
    if sheet is None:
        return names
    matches = [name for name in names if name.strip().casefold() == sheet.casefold()]
    matches = matches or [name for number, name in enumerate(names, 1) if str(number) == sheet]
    if not matches:
        raise InputError(f"it has no sheet {shown(sheet)}, only {listed(names)}")
    return matches[:1]


def _data_sheet(tables: dict[str, Table], settings: Settings) -> Table:
    """The one sheet whose header names users and items, else the one sheet that is a table at all."""
    named = [name for name, table in tables.items() if table.names and names_both_ids(table.names, settings)]
    wide = [name for name, table in tables.items() if sum(any(cells) for cells in table.sample) > 1]
    candidates = named or wide or list(tables)
    if not candidates:
        raise InputError(NO_ROWS)
    if len(candidates) > 1:
        raise InputError(f"the sheets {listed(candidates)} could each be the data; pass --columns sheet=NAME")
    return tables[candidates[0]]
