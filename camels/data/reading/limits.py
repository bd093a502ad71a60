"""How much input CaMeLS takes."""

from pathlib import Path

from camels.errors import InputError

MB, GB = 10**6, 10**9
MAX_FILE_BYTES = 100 * GB  # on disk, and again once decompressed
MAX_EXPANSION = 200  # real ratings shrink 3 to 30 times
FREE_EXPANSION_BYTES = 100 * MB  # a file that stays below this may have shrunk by any factor
MAX_LINE_BYTES = 16 * MB
MAX_COLUMNS = 20_000
MAX_ROWS = 2**31 - 1
BYTES_PER_ROW = 60  # to read, prepare and fingerprint


def size_text(size: float) -> str:
    return f"{size / GB:,.1f} GB" if size >= GB else f"{size / MB:,.0f} MB"


def check_size(size: float, packed_size: float | None = None) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"it holds {size_text(size)}, and the limit is {size_text(MAX_FILE_BYTES)}; pass a sample")
    if packed_size is not None and size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * packed_size):
        raise InputError(f"it unpacks to over {MAX_EXPANSION} times its size, which is the limit; unpack it first")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}")


def check_rows(rows: int, rows_held: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"it has about {rows:,} rows, and the limit is {MAX_ROWS:,}; pass a sample of the users")
    check_memory(rows * BYTES_PER_ROW - rows_held * 20, f"about {rows:,} rows")


def check_memory(needed: float, what: str) -> None:
    if needed > 200 * MB and needed > (free := free_memory()):
        raise InputError(
            f"{what} would take {size_text(needed)} of memory, and {size_text(free)} is free; "
            "pass a sample of the users, or use a larger machine"
        )


def free_memory() -> int:
    import psutil

    free = psutil.virtual_memory().available
    try:  # psutil reports the host's memory, also inside a container
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()) - psutil.Process().memory_info().rss)
    except (OSError, ValueError):
        return free
