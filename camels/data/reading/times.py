"""Dates and times in their usual spellings, as Unix seconds. A time without a zone is taken as UTC."""

import math
from contextlib import suppress

import numpy as np
import pyarrow as pa

from camels.data.reading.arrays import floats_of, from_numbers, is_number, nulls_of, numbers_of
from camels.data.reading.values import each_distinct, number

DAY = 86_400
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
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


class Times:
    dtype: type = np.float64
    unreadable = (
        "is not a date or time written like the others; mend it, or pass --columns time=- to do without times "
        "(dates=dmy, mdy or ymd sets the order)"
    )
    ambiguous = "may have the day or the month first; pass --columns dates=dmy or dates=mdy"

    def __init__(self, dates: str | None = None) -> None:
        self.ways: tuple[str, ...] = (dates,) if dates else ("dmy", "mdy")
        self._order_given = dates is not None

    def parse(self, array: pa.Array, ways: tuple[str, ...]) -> dict[str, np.ndarray]:
        if is_number(array):
            return dict.fromkeys(ways, _in_seconds(floats_of(array)))
        if pa.types.is_date(array.type):
            array = array.cast(pa.timestamp("ms"))
        if pa.types.is_timestamp(array.type):
            return dict.fromkeys(ways, floats_of(array) / PER_SECOND[array.type.unit])
        array = array.cast(pa.string())
        for standard in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                array[:20].cast(standard)  # a cast that fails is slow, so try a few cells first
                return self.parse(array.cast(standard), ways)
        encoded = array.dictionary_encode(null_encoding="encode")
        readings = _spelled(encoded.dictionary, ways, self._order_given)
        return {way: seconds[numbers_of(encoded.indices)] for way, seconds in readings.items()}

    def is_doubtful(self, cell: str) -> bool:
        return True


def _in_seconds(numbers: np.ndarray) -> np.ndarray:
    """Seconds, milliseconds, microseconds or nanoseconds, told apart by size: 1e11 seconds is in the year 5138."""
    size = abs(numbers)
    if not (size >= 1e11).any():
        return numbers
    seconds = numbers / np.select([size >= 1e17, size >= 1e14, size >= 1e11], [1e9, 1e6, 1e3], 1)
    if (packed := (numbers >= 1.9e13) & (numbers < 2.2e13)).any():  # 20240131093000
        day, clock = np.divmod(numbers[packed], 1e6)
        seconds[packed] = _packed_days(day) + clock // 1e4 * 3600 + clock // 100 % 100 * 60 + clock % 100
    return seconds


def numbered_days(times: np.ndarray, title: str) -> np.ndarray:
    """Seconds for a column that turns out to hold 20240131 or a spreadsheet's day numbers; others stay."""
    if not len(times) or times[0] > 22_000_000:
        return times
    low, high = np.fmin.reduce(times), np.fmax.reduce(times)
    if 19_000_000 < low <= high < 22_000_000:
        days = np.where(np.isnan(times), np.nan, _packed_days(times))
        return times if np.isinf(days).any() else days
    if 20_000 < low <= high < 80_000 and "dat" in title.lower():
        return np.round((times - 25_569) * DAY, 3)
    return times


def _packed_days(packed: np.ndarray) -> np.ndarray:
    return _midnight(packed // 10_000, packed // 100 % 100, packed % 100)


def _midnight(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Infinite where there is no such day."""
    real = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(real, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    start, end = (edge.astype("datetime64[D]").astype(np.int64) for edge in (months, months + 1))
    return np.where(real & (day <= end - start), (start + day - 1) * float(DAY), np.inf)


def _spelled(cells: pa.Array, ways: tuple[str, ...], order_given: bool) -> dict[str, np.ndarray]:
    import pyarrow.compute as pc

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
        readings[way] = _midnight(year, abs(np.where(month_first, first, second)), day) + clock
        readings[way][others] = _in_seconds(each_distinct(cells.take(from_numbers(others)), _other))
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
