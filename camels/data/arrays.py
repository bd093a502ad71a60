"""Hashing and sorting that give the same result on every platform and NumPy version."""

from collections.abc import Iterator

import numpy as np

BLOCK_ROWS = 2**16  # temporaries of this size stay in the processor's cache


def blocks(rows: int) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK_ROWS, rows)) for start in range(0, rows, BLOCK_ROWS))


def mix(numbers: np.ndarray, seed: int = 0) -> np.ndarray:
    """Scramble whole numbers into 64 random-looking bits, with SplitMix64's constants."""
    bits = numbers.astype(np.uint64)
    bits += np.uint64(0x9E3779B97F4A7C15 * (seed + 1) % 2**64)
    bits ^= bits >> np.uint64(30)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return bits


def order_by(major: np.ndarray, minor: np.ndarray) -> np.ndarray:
    """The stable order of rows by two columns of non-negative 32-bit numbers."""
    minor_count, major_count = (int(column.max(initial=0)) + 1 for column in (minor, major))
    if (major_count * minor_count - 1).bit_length() + len(major).bit_length() > 64:
        by_minor = _order(minor.astype(np.uint64))
        return by_minor.take(_order(major.take(by_minor).astype(np.uint64)))
    keys = major.astype(np.uint64)
    keys *= np.uint64(minor_count)
    np.add(keys, minor, out=keys, casting="unsafe", dtype=np.uint64)
    return _order(keys)


def _order(keys: np.ndarray) -> np.ndarray:
    """In place of the keys. Sorting keys that carry their row number is many times faster than a stable argsort."""
    row_bits = len(keys).bit_length()
    keys <<= np.uint64(row_bits)
    for block in blocks(len(keys)):
        keys[block] |= np.arange(block.start, block.stop, dtype=np.uint64)
    keys.sort()
    keys &= np.uint64(2**row_bits - 1)
    return keys.view(np.int64)


def counts(numbers: np.ndarray, size: int) -> np.ndarray:
    """How often each number below `size` occurs. `np.bincount` would first copy them all as 64-bit numbers."""
    found = np.zeros(size, np.int64)
    np.add.at(found, numbers, 1)
    return found
