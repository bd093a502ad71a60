"""Dates and times in their usual spellings, as Unix seconds. A time without a zone is taken as UTC."""

from contextlib import suppress

import numpy as np
import pyarrow as pa

from camels.data.reading.arrays import floats_of, is_number, numbers_of

DAY = 86_400
PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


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
            return dict.fromkeys(ways, in_seconds(floats_of(array)))
        if pa.types.is_date(array.type):
            array = array.cast(pa.timestamp("ms"))
        if pa.types.is_timestamp(array.type):
            return dict.fromkeys(ways, floats_of(array) / PER_SECOND[array.type.unit])
        array = array.cast(pa.string())
        for standard in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            with suppress(pa.ArrowInvalid):
                array[:20].cast(standard)  # a cast that fails is slow, so try a few cells first
                return self.parse(array.cast(standard), ways)
        from camels.data.reading.spelled_dates import read_spelled

        encoded = array.dictionary_encode(null_encoding="encode")
        readings = read_spelled(encoded.dictionary, ways, self._order_given)
        return {way: seconds[numbers_of(encoded.indices)] for way, seconds in readings.items()}

    def is_doubtful(self, cell: str) -> bool:
        return True


def in_seconds(numbers: np.ndarray) -> np.ndarray:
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
    return midnight(packed // 10_000, packed // 100 % 100, packed % 100)


def midnight(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Infinite where there is no such day."""
    real = (year >= 1) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1)
    months = np.where(real, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    start, end = (edge.astype("datetime64[D]").astype(np.int64) for edge in (months, months + np.timedelta64(1, "M")))
    return np.where(real & (day <= end - start), (start + day - 1) * float(DAY), np.inf)
