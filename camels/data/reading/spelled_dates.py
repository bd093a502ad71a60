"""Dates as people write them, such as 31/01/2024 or Jan 31, 2024 9:30 PM."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from camels.data.reading.arrays import from_numbers, nulls_of
from camels.data.reading.times import in_seconds, midnight
from camels.data.reading.values import each_distinct, number

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
SPELLED = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
    r"(?P<first>\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/. ,年년]+)"
    r"(?P<second>\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ,月월]+(?P<third>\d{4}|\d{1,2})[日일.]?"
    r"(?:(?:[t ,_]+| at )(?P<hour>\d{1,2})[:.](?P<minute>\d\d)(?:[:.](?P<seconds>\d\d(?:[.,]\d+)?))?)?"
    r"[ \x{202f}]?(?P<half>[ap]m)? ?(?:z|utc|gmt)? ?(?P<zone>[-+]\d\d(?::?\d\d)?)?$"
)
REWRITES = {
    r"^(?:[a-z]{3} )?([a-z]{3}) +(\d\d?) (\d\d:.*) (\d{4})$": r"\1 \2 \4 \3",  # as C and Twitter write it
    r"^(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)": r"\1-\2-\3 \4:\5:\6",
}


def read_spelled(cells: pa.Array, ways: tuple[str, ...], order_given: bool) -> dict[str, np.ndarray]:
    """Seconds for each way of ordering day, month and year; infinite where a cell does not fit that way."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    parts = pc.extract_regex(text, SPELLED)
    if parts.null_count > text.null_count:
        for pattern, replacement in REWRITES.items():
            text = pc.replace_substring_regex(text, pattern, replacement)
        parts = pc.extract_regex(text, SPELLED)
    fields = dict(zip((field.name for field in parts.type), parts.flatten(), strict=True))
    first, second, third = (each_distinct(fields[name], _date_part) for name in ("first", "second", "third"))
    dotted = each_distinct(fields["mark"], lambda mark: mark.startswith(".")) > 0
    clock, others = _clock(fields), np.flatnonzero(nulls_of(parts))
    readings = {}
    for way in ways:
        year_first = (first > 31) | ((way == "ymd") & (third <= 31) & (first >= 0))
        by_order = (way == "mdy") & (order_given | ~dotted)  # 01.02.2024 is February wherever dots are used
        month_first = ~year_first & ((first < 0) | ((second > 0) & by_order))
        year = np.where(year_first, first, third)
        year = year + np.select([year < 69, year < 100], [2000, 1900], 0)
        day = np.select([year_first, month_first], [third, second], first)
        readings[way] = midnight(year, abs(np.where(month_first, first, second)), day) + clock
        readings[way][others] = in_seconds(each_distinct(cells.take(from_numbers(others)), _other))
    return readings


def _other(cell: str) -> float:
    """A cell that is no date: empty, a database's zero date, or a number."""
    return math.nan if cell.strip().startswith("0000-00-00") else number(cell, ".,")


def _date_part(text: str) -> float:
    """A number, or minus the number of a month that is named."""
    return int(text) if text.isdigit() else -1 - MONTHS.index(text[:3]) if text[:3] in MONTHS else math.nan


def _clock(fields: dict[str, pa.Array]) -> np.ndarray:
    """Seconds from midnight UTC."""
    hour, minute, second = (
        each_distinct(fields[name], lambda text: float(text.replace(",", ".") or 0))
        for name in ("hour", "minute", "seconds")
    )
    half = each_distinct(fields["half"], lambda text: {"am": 0, "pm": 12}.get(text, -1))
    seconds = np.where(half >= 0, hour % 12 + half, hour) * 3600 + minute * 60 + second
    real = (hour <= 24) & (minute < 60) & (second < 61)
    return np.where(real, seconds - each_distinct(fields["zone"], _zone_offset), np.inf)


def _zone_offset(zone: str) -> float:
    digits = zone[1:].replace(":", "").ljust(4, "0")
    return (-1 if zone.startswith("-") else 1) * (int(digits[:2]) * 3600 + int(digits[2:]) * 60)
