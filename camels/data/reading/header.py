"""Where a table starts among titles and comments, and whether it has a header."""

from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from camels.data.reading.cells import is_date, is_missing, is_numeric, mostly
from camels.data.reading.limits import check_width
from camels.data.reading.names import meaning, plain
from camels.data.reading.settings import NO_COLUMN, Settings
from camels.data.reading.table import SAMPLE_ROWS
from camels.errors import InputError

MAX_TITLE_ROWS = 50
NO_ROWS = "it has no rows of data"


class Start(NamedTuple):
    header: int | None  # positions among the rows
    first: int
    names: list[str] | None
    sample: list[list[str]]  # by column


def find_start(rows: list[list[str]], settings: Settings) -> Start:
    filled = [place for place, row in enumerate(rows) if place >= (settings.skip or 0) and not is_rule(row)]
    if not filled:
        raise InputError(NO_ROWS)
    header = None
    if settings.header != "no":
        header = next((place for place in filled[:MAX_TITLE_ROWS] if names_both_ids(rows[place], settings)), None)
    if header is None:
        width = usual_width([rows[place] for place in filled])
        top = next((place for place in filled if not _is_title(rows[place], width)), filled[0])
        below = [rows[place] for place in filled if place > top]
        named = settings.header == "yes" or (settings.header is None and _is_header(rows[top], below, settings))
        header = top if named else None
        filled = [place for place in filled if place >= top]
    body = [place for place in filled if header is None or place > header][:SAMPLE_ROWS]
    if not body:
        raise InputError(NO_ROWS + " below its header")
    data = [rows[place] for place in body]
    width = usual_width(data)
    names = None if header is None else _fitted(rows[header], data, width)
    width = width if names is None else len(names)
    check_width(width)
    sample = [list(column) for column in zip(*(row for row in data if len(row) == width), strict=True)]
    return Start(header, body[0], names, sample or [[] for _ in range(width)])


def usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def is_rule(row: list[str]) -> bool:
    """An empty row, a row of dashes or a code fence."""
    return not any(cell.strip().strip("-=:+") for cell in row) or row[0].startswith("```")


def is_comment(row: list[str]) -> bool:
    return row[0].lstrip().startswith(("#", "%", "//"))


def names_both_ids(row: list[str], settings: Settings) -> bool:
    numbers = sum(map(is_numeric, row[:200]))
    if 2 * numbers > len(row[:200]):
        return False
    asked = {plain(name): role for role, name in settings.roles.items() if isinstance(name, str) and name != NO_COLUMN}
    roles = [asked.get(plain(cell)) or ((found := meaning(cell)) and found.role) for cell in row if not cell.isdigit()]
    return "user" in roles and "item" in roles and numbers < sum(map(bool, roles)) - 1


def _is_title(row: list[str], width: int) -> bool:
    if is_comment(row) and (len(row) != width or len(row[0].split(" ")[0]) == 1):
        return True
    has_words = any(letter.isalpha() for letter in "".join(row))
    alone = width > 1 and not any(cell.strip() for cell in row[1:])
    return has_words and (alone or (len(row) < width - 1 and not any(map(is_numeric, row))))


def _is_header(row: list[str], below: list[list[str]], settings: Settings) -> bool:
    """Whether a row with unknown names differs in kind from those below it."""
    if settings.shape == "matrix":
        return True
    if len(row) > 3 and row == [str(place) for place in range(len(row))]:  # a frame saved without names
        return True
    if len(row) == 1 or any(map(_is_figure, row)):
        return False
    if any((found := meaning(cell)) and len(cell.strip()) > 1 and found.rank < 8 for cell in row):
        return True
    columns = zip_longest(*below[:100], fillvalue="")
    return any(
        not is_missing(cell) and mostly(_is_figure, list(rest)) for cell, rest in zip(row, columns, strict=False)
    )


def _is_figure(cell: str) -> bool:
    return is_numeric(cell) or is_date(cell)


def _fitted(names: list[str], data: list[list[str]], width: int) -> list[str]:
    """Names, allowing for separators that end only the header or only the rows, and for a commented header."""
    if len(names) == width + 1 and names[0] in ("#", "%"):
        return names[1:]
    beyond = names[width:] + [cell for row in data if len(row) == width for cell in row[len(names) :]]
    return names if any(cell.strip() for cell in beyond) else (names + [""] * width)[:width]
